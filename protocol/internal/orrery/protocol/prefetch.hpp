// Starts to fetch memory that will be read soon. A miss that must wait for another costs ten times
// as much as one of many that are under way together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace orrery::protocol {

inline void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  // Without this, g++ finds that a function which only prefetches does nothing, and drops its
  // calls.
  asm volatile("");
#endif
}

/// At most that many cache lines of them.
template <class T>
void prefetch_lines(std::span<T> items, std::size_t most) {
  constexpr std::size_t line = 64;
  const auto* bytes = reinterpret_cast<const std::byte*>(items.data());
  const std::size_t size = std::min(items.size_bytes(), most * line);
  for (std::size_t offset = 0; offset < size; offset += line) {
    prefetch_line(bytes + offset);
  }
  if (size != 0) {
    prefetch_line(bytes + size - 1);
  }
}

template <class T>
void prefetch_object(const T& object) {
  prefetch_lines(std::span(&object, 1), 8);
}

}  // namespace orrery::protocol
