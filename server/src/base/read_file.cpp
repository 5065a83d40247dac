#include "base/read_file.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "base/input_error.hpp"

namespace orrery::server {

std::string read_file(const std::string& path, std::string_view what, std::size_t limit) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > limit) {
      const bool large = limit >> 20 != 0;
      throw InputError(fmt::format("{}: {} {} file may have at most {} {}", path,
                                   what.starts_with('a') ? "an" : "a", what,
                                   limit >> (large ? 20 : 10), large ? "MiB" : "KiB"));
    }
  };
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  check_size(unknown ? 0 : size);

  std::ifstream file(path, std::ios::binary);
  std::string text;
  text.reserve(unknown ? 0 : size);
  std::array<char, 65536> buffer{};
  while (file) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
    check_size(text.size());
  }
  if (!file.eof()) {
    throw InputError(fmt::format("{}: cannot read the {}: {}", path, what,
                                 std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace orrery::server
