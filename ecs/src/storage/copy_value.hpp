// Copies one component's value, whose size is known only at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace orrery::detail {

/// Calls `visit` with the size, which for the usual ones is then a constant: a copy of so many
/// bytes is a move or two instead of a call. It does nothing for a size of 0.
template <class Visitor>
[[gnu::always_inline]] inline void with_size(std::size_t size, const Visitor& visit) {
  using std::integral_constant;
  if (size == 12) {
    visit(integral_constant<std::size_t, 12>{});
  } else if (size == 4) {
    visit(integral_constant<std::size_t, 4>{});
  } else if (size == 8) {
    visit(integral_constant<std::size_t, 8>{});
  } else if (size == 16) {
    visit(integral_constant<std::size_t, 16>{});
  } else if (size != 0) {
    visit(size);
  }
}

/// The two may be the same bytes.
inline void move_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  std::memmove(to, from, size);
}

/// GCC inlines a memmove only if one register holds it all, which leaves out 12 bytes.
template <std::size_t Size>
void move_bytes(std::byte* to, const std::byte* from,
                std::integral_constant<std::size_t, Size> /*size*/) {
  std::array<std::byte, Size> value;
  std::memcpy(value.data(), from, Size);
  std::memcpy(to, value.data(), Size);
}

inline void copy_value(std::byte* to, const void* from, std::size_t size) {
  with_size(size, [&](auto known) { std::memcpy(to, from, known); });
}

}  // namespace orrery::detail
