// Text from a peer or a file, made safe for a terminal or a log line.
#pragma once

#include <string>
#include <string_view>

namespace orrery::protocol {

/// Keeps well-formed UTF-8 in any script. Writes control characters and stray bytes as \xNN.
std::string printable(std::string_view text);

bool is_utf8(std::string_view text);

}  // namespace orrery::protocol
