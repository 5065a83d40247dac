// What lets parallel code record things in an order that does not depend on the threads.
#pragma once

#include <cstdint>
#include <memory_resource>

#include <orrery/ecs/detail/keyed_records.hpp>

namespace orrery {

/// One call of a job's function, which may take this as its last parameter.
struct Job {
  /// Valid until that call returns.
  std::pmr::memory_resource* temp = nullptr;
  detail::Turn turn;
};

/// The base of Commands and the parallel writers. What they record is ordered by sort key, which is
/// the id of the entity being processed, or the index of a parallel-for, and then by recording.
template <class Self>
class Ordered {
 public:
  /// A copy with another sort key. Equal keys go by the index of the entity being processed.
  /// Code that works on spans has no one entity, and must call this: `keyed(entity.id())`.
  [[nodiscard]] Self keyed(std::uint64_t key) const {
    Self copy = static_cast<const Self&>(*this);
    copy.turn_.key = key;
    copy.turn_.keyed = true;
    return copy;
  }

  /// A copy for use inside a job. A job must not use the original.
  [[nodiscard]] Self in(const Job& job) const {
    Self copy = static_cast<const Self&>(*this);
    copy.turn_ = job.turn;
    return copy;
  }

 private:
  friend Self;
  explicit Ordered(const detail::Turn& turn) : turn_(turn) {}

  detail::Turn turn_;
};

}  // namespace orrery
