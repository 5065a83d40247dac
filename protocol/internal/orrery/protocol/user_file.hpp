// Reads the files that users name to any of our programs. A file may be a pipe. In these calls
// `what` is a noun for the message, and they throw std::invalid_argument.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace orrery::protocol {

/// Its bytes as they are.
std::string read_file(const std::string& path, std::string_view what, std::size_t limit);

/// Its text, less the byte order mark that some editors add. UTF-16 is refused by name.
std::string read_text_file(const std::string& path, std::string_view what, std::size_t limit);

/// Less a byte order mark, and the white space at its ends.
std::string trimmed(std::string_view text);

}  // namespace orrery::protocol
