#include <array>
#include <bit>
#include <cstdint>

#include <orrery/protocol/printable.hpp>

namespace orrery::protocol {
namespace {

bool is_character(std::uint32_t code) {
  return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
}

bool is_visible(std::uint32_t code) {
  const auto between = [code](std::uint32_t low, std::uint32_t high) {
    return low <= code && code <= high;
  };
  const bool control = code < 0x20 || between(0x7f, 0x9f);
  const bool breaks_or_reorders_lines = between(0x2028, 0x202e) || between(0x2066, 0x2069);
  return !control && !breaks_or_reorders_lines && is_character(code);
}

// The length of the character that the text starts with, or 0 if it is not one that is wanted.
std::size_t leading_length(std::string_view text, bool (*wanted)(std::uint32_t)) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return wanted(lead) ? 1 : 0;
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return 0;
  }
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) {
      return 0;
    }
    code = (code << 6) | static_cast<std::uint32_t>(byte & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_code[length] && wanted(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    if (const std::size_t length = leading_length(text, is_visible); length != 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      const auto byte = static_cast<std::uint8_t>(text.front());
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
      text.remove_prefix(1);
    }
  }
  return result;
}

bool is_utf8(std::string_view text) {
  for (std::size_t length = 1; length != 0 && !text.empty(); text.remove_prefix(length)) {
    length = leading_length(text, is_character);
  }
  return text.empty();
}

}  // namespace orrery::protocol
