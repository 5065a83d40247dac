// Text of a bounded length that is plain data, so that it can be a component's field.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <orrery/ecs/error.hpp>

namespace orrery {

/// A string of up to `Capacity` bytes of UTF-8. The unused bytes are always zero, so equal texts
/// have equal bytes.
template <std::size_t Capacity>
class FixedString {
 public:
  /// Makes an empty text.
  constexpr FixedString() = default;
  /// Copies a C string. Throws Error if it does not fit.
  constexpr FixedString(const char* text) : FixedString(std::string_view(text)) {}

  /// Copies the text, up to its first zero byte if it has one. Throws Error if it does not fit.
  constexpr explicit FixedString(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    if (text.size() > Capacity) {
      refuse(text.size());
    }
    text.copy(bytes_.data(), text.size());
  }

  /// Returns the text, which points into this object and need not be followed by a zero byte.
  [[nodiscard]] constexpr std::string_view view() const {
    const std::string_view all(bytes_.data(), Capacity);
    return all.substr(0, all.find('\0'));
  }

  /// Compares texts byte by byte.
  constexpr auto operator<=>(const FixedString&) const = default;

 private:
  [[noreturn]] static void refuse(std::size_t size) {
    throw Error("a text of " + std::to_string(size) + " bytes does not fit in a FixedString<" +
                std::to_string(Capacity) + ">");
  }

  std::array<char, Capacity> bytes_{};
};

}  // namespace orrery
