// The escapes of URLs, such as %20.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::server {

/// What is not a whole escape stays as it is.
inline std::string unescape(std::string_view text, bool plus_is_space) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    std::uint8_t byte = 0;
    if (text[at] == '%' &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() == 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at] == '+' && plus_is_space ? ' ' : text[at];
    }
  }
  return plain;
}

}  // namespace orrery::server
