#include <algorithm>
#include <memory>

#include <orrery/ecs/detail/arena.hpp>
#include <orrery/ecs/error.hpp>

#include "jobs/job_scope.hpp"

namespace orrery::detail {

void* Arena::do_allocate(std::size_t size, std::size_t alignment) {
  constexpr std::size_t smallest_block = std::size_t{16} << 10;
  if (bars_jobs_ && JobScope::inside()) {
    throw Error("a job cannot use its system's temp memory: use `job.temp`, or `nearby.in(job)`");
  }
  for (;; ++block_, used_ = 0) {
    if (block_ == blocks_.size()) {
      const std::size_t bytes =
          std::max(size, blocks_.empty() ? smallest_block : 2 * blocks_.back().size);
      blocks_.push_back({allocate_aligned(bytes, std::max(alignment, alignof(Block))), bytes});
    }
    const Block& block = blocks_[block_];
    void* next = block.memory.get() + used_;
    std::size_t room = block.size - used_;
    if (std::align(alignment, size, next, room) != nullptr) {
      used_ = block.size - room + size;
      return next;
    }
  }
}

}  // namespace orrery::detail
