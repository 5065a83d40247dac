// Text of a bounded length that is plain data, so that it can be a component's field.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <orrery/ecs/error.hpp>

namespace orrery {

/// Up to `Capacity` bytes of UTF-8. The rest is always zero, so equal texts have equal bytes.
template <std::size_t Capacity>
class FixedString {
 public:
  constexpr FixedString() = default;
  constexpr FixedString(const char* text) : FixedString(std::string_view(text)) {}

  /// Throws Error if the text does not fit. It ends at a zero byte, if it has one.
  constexpr explicit FixedString(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    if (text.size() > Capacity) {
      refuse(text.size());
    }
    text.copy(bytes_.data(), text.size());
  }

  [[nodiscard]] constexpr std::string_view view() const {
    const std::string_view all(bytes_.data(), Capacity);
    return all.substr(0, all.find('\0'));
  }

  constexpr auto operator<=>(const FixedString&) const = default;

 private:
  [[noreturn]] static void refuse(std::size_t size) {
    throw Error("a text of " + std::to_string(size) + " bytes does not fit in a FixedString<" +
                std::to_string(Capacity) + ">");
  }

  std::array<char, Capacity> bytes_{};
};

}  // namespace orrery
