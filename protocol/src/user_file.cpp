#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include <orrery/protocol/user_file.hpp>
#include <orrery/protocol/utf8_path.hpp>

namespace orrery::protocol {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

std::string read_file(const std::string& path, std::string_view what, std::size_t limit) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > limit) {
      const bool large = limit >> 20 != 0;
      throw std::invalid_argument(path + (what.starts_with('a') ? ": an " : ": a ") +
                                  std::string(what) + " file may have at most " +
                                  std::to_string(limit >> (large ? 20 : 10)) +
                                  (large ? " MiB" : " KiB"));
    }
  };
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(utf8_path(path), unknown);
  check_size(unknown ? 0 : size);

  std::ifstream file(utf8_path(path), std::ios::binary);
  std::string text;
  text.reserve(unknown ? 0 : size);
  std::array<char, 65536> buffer{};
  while (file) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
    check_size(text.size());
  }
  if (!file.eof()) {
    const std::string cause = std::generic_category().message(errno);
    throw std::invalid_argument(path + ": cannot read the " + std::string(what) + ": " + cause);
  }
  return text;
}

std::string read_text_file(const std::string& path, std::string_view what, std::size_t limit) {
  std::string text = read_file(path, what, limit);
  // A key of random bytes may start with the mark too, but seldom also has a zero.
  if ((text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) &&
      text.find('\0') != std::string::npos) {
    throw std::invalid_argument(path + ": the file is UTF-16: save it as UTF-8");
  }
  return text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  text = text.substr(0, text.find_last_not_of(space) + 1);
  return std::string(text.empty() ? text : text.substr(text.find_first_not_of(space)));
}

}  // namespace orrery::protocol
