// A bump allocator that frees everything at once and keeps its memory, so that once it has seen its
// busiest moment it never calls the heap again. One thread uses it at a time.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

#include <orrery/ecs/detail/aligned_bytes.hpp>

namespace orrery::detail {

class alignas(64) Arena final : public std::pmr::memory_resource {
 public:
  /// From now on, allocating from inside a job throws Error.
  void bar_jobs() { bars_jobs_ = true; }

  void rewind() {
    block_ = 0;
    used_ = 0;
  }

 private:
  struct Block {
    AlignedBytes memory;
    std::size_t size;
  };

  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* /*memory*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::vector<Block> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;
  bool bars_jobs_ = false;
};

}  // namespace orrery::detail
