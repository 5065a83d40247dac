#include "storage/chunk_pool.hpp"

#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/pages.hpp>

namespace orrery::detail {
namespace {

constexpr std::size_t chunks_per_slab = huge_page / largest_chunk;
/// The processor can translate this much without huge pages, so a small world does not pay for the
/// unused part of one.
constexpr std::size_t ordinary_slabs = 4;

}  // namespace

void ChunkRelease::operator()(std::byte* bytes) const {
  if (pool != nullptr) {
    pool->free_.push_back(bytes);
    pool->freed_since_trim_ = true;
  } else {
    ::operator delete(bytes, alignment);
  }
}

ChunkPool::~ChunkPool() {
  for (std::byte* slab : slabs_) {
    unmap_pages(slab, huge_page);
  }
}

ChunkMemory ChunkPool::take(std::size_t size, std::size_t alignment) {
  if (size <= largest_chunk / 2 || size > largest_chunk) {
    const std::align_val_t wanted{alignment};
    return {static_cast<std::byte*>(::operator new(size, wanted)), {nullptr, wanted}};
  }
  if (free_.empty()) {
    add_slab();
  }
  ChunkMemory memory(free_.back(), {this, {}});
  free_.pop_back();
  return memory;
}

void ChunkPool::trim() {
  const std::size_t used = (slabs_.size() * chunks_per_slab) - free_.size();
  if (!std::exchange(freed_since_trim_, false) ||
      free_.size() <= std::max(used, ordinary_slabs * chunks_per_slab)) {
    return;
  }
  std::ranges::sort(free_);
  std::erase_if(slabs_, [this](std::byte* slab) {
    const auto first = std::ranges::lower_bound(free_, slab);
    const auto last = std::ranges::lower_bound(free_, slab + huge_page);
    if (std::cmp_less(last - first, chunks_per_slab)) {
      return false;
    }
    free_.erase(first, last);
    unmap_pages(slab, huge_page);
    return true;
  });
}

std::size_t ChunkPool::bytes() const { return slabs_.size() * huge_page; }

// With room for every chunk in the free list, giving one back cannot fail.
void ChunkPool::add_slab() {
  if (slabs_.size() == slabs_.capacity()) {
    const std::size_t slabs = std::max(ordinary_slabs, 2 * slabs_.size());
    free_.reserve(slabs * chunks_per_slab);
    slabs_.reserve(slabs);
  }
  std::byte* slab = slabs_.emplace_back(map_pages(huge_page, slabs_.size() >= ordinary_slabs));
  for (std::size_t index = chunks_per_slab; index != 0; --index) {
    free_.push_back(slab + ((index - 1) * largest_chunk));
  }
}

}  // namespace orrery::detail
