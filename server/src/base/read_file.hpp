// Reads a whole file that the operator has named, up to a limit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace orrery::server {

// Those of protocol/user_file.hpp, but they throw InputError.
std::string read_file(const std::string& path, std::string_view what, std::size_t limit);
std::string read_text_file(const std::string& path, std::string_view what, std::size_t limit);

}  // namespace orrery::server
