// Memory for large tables that are read at random. With ordinary pages, nearly every such read also
// misses the processor's cache of address translations. This asks the system for huge pages.
#pragma once

#include <cstddef>
#include <new>

namespace orrery::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Whole huge pages' worth of address space, which takes memory only once it is written. Without
/// `huge`, or if the system has none to give, it does so in ordinary pages.
[[nodiscard]] std::byte* map_pages(std::size_t size, bool huge);
void unmap_pages(std::byte* pages, std::size_t size);
/// Gives them up for a larger run that starts with the same bytes. Linux does so without copying.
[[nodiscard]] std::byte* remap_pages(std::byte* pages, std::size_t size, std::size_t new_size,
                                     bool huge);

/// For a std::vector. While that is small it stays on the heap, where it wastes less.
template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) const {
    const std::size_t size = count * sizeof(T);
    return static_cast<T*>(size > 2 * huge_page
                               ? map_pages(size, true)
                               : ::operator new(size, std::align_val_t{alignof(T)}));
  }
  void deallocate(T* items, std::size_t count) const {
    if (const std::size_t size = count * sizeof(T); size > 2 * huge_page) {
      unmap_pages(reinterpret_cast<std::byte*>(items), size);
    } else {
      ::operator delete(items, std::align_val_t{alignof(T)});
    }
  }

  bool operator==(const HugePageAllocator&) const = default;
};

}  // namespace orrery::detail
