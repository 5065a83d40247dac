// Sort keys, which let parallel code record things in an order that does not depend on the threads.
#pragma once

#include <cstdint>
#include <memory_resource>

#include <orrery/ecs/detail/keyed_records.hpp>

namespace orrery {

/// The context of one call of a job's function, which may take it as its last parameter.
struct Job {
  /// Scratch memory that is valid until the function returns.
  std::pmr::memory_resource* temp = nullptr;
  /// @private For Orrery's own use.
  detail::Turn turn;
};

/// The base of Commands, Events and the parallel writers. What they record is ordered by sort key,
/// and then in the order of recording. The sort key is the id of the entity being processed, or the
/// index in a parallel-for.
template <class Self>
class Ordered {
 public:
  /// Returns a copy that records under another sort key. Equal keys are ordered by the index of the
  /// entity being processed. Code that works on spans has no single entity, and must call
  /// `keyed(entity.id())`.
  [[nodiscard]] Self keyed(std::uint64_t key) const {
    Self copy = static_cast<const Self&>(*this);
    copy.turn_.key = key;
    copy.turn_.keyed = true;
    return copy;
  }

  /// Returns a copy for use inside a job. A job must not use the original.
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
