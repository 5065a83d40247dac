// Copies one component's value, whose size is known only at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <orrery/ecs/detail/leaves.hpp>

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

/// Copies the middle value to the first place, and the last to the middle. Any two may be the same.
[[gnu::always_inline]] inline void shift_value(std::byte* first, std::byte* middle,
                                               const std::byte* last, std::size_t size) {
  // Two halves, which may overlap, cover any size from that of one to that of both.
  const auto in_halves = [&]<class Half>(Half /*zero*/) {
    const std::size_t second = size - sizeof(Half);
    const auto [middle_low, middle_high, last_low, last_high] =
        std::array{load<Half>(middle), load<Half>(middle + second), load<Half>(last),
                   load<Half>(last + second)};
    std::memcpy(first, &middle_low, sizeof(Half));
    std::memcpy(first + second, &middle_high, sizeof(Half));
    std::memcpy(middle, &last_low, sizeof(Half));
    std::memcpy(middle + second, &last_high, sizeof(Half));
  };
  if (size >= 8 && size <= 16) [[likely]] {
    in_halves(std::uint64_t{});
  } else if (size >= 4 && size < 8) {
    in_halves(std::uint32_t{});
  } else if (size != 0) {
    std::memmove(first, middle, size);
    std::memmove(middle, last, size);
  }
}

inline void copy_value(std::byte* to, const void* from, std::size_t size) {
  with_size(size, [&](auto known) { std::memcpy(to, from, known); });
}

}  // namespace orrery::detail
