// The memory of one world's chunks. Those of the largest size are cut from huge pages and used
// again, the last one freed first, because it is the likeliest to be in the cache.
#pragma once

#include <vector>

#include <orrery/ecs/detail/archetype.hpp>

namespace orrery::detail {

inline constexpr std::size_t largest_chunk = std::size_t{256} << 10;

/// It must outlive the memory that it gives.
class ChunkPool {
 public:
  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool();

  [[nodiscard]] ChunkMemory take(std::size_t size, std::size_t alignment);
  /// Gives the unused slabs back to the system, once less than half of the pool is in use.
  void trim();

  [[nodiscard]] std::size_t bytes() const;

 private:
  friend ChunkRelease;

  void add_slab();

  std::vector<std::byte*> slabs_;
  std::vector<std::byte*> free_;
  bool freed_since_trim_ = false;
};

}  // namespace orrery::detail
