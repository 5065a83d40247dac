// Brings the pairs and manifolds of every awake body up to date, and wakes the sleepers that those
// touch, until no more wake. Each body is one thread's work, and looks after only its own pairs.
#pragma once

#include <memory>

#include "collision/narrow_phase.hpp"
#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

class ContactFinder {
 public:
  /// A body keeps at most this many pairs with dynamic bodies that are no smaller: the nearest.
  /// Only bodies that were put inside each other have more.
  static constexpr std::size_t max_dynamic_pairs = 32;

  /// It makes the movers, from `step.woken`, and fills `step.contacts`.
  void find(StepContext& step);

 private:
  /// What one job has found. Jobs are read in order.
  struct alignas(64) Findings {
    std::vector<ContactLink> contacts;
    std::vector<std::uint32_t> to_wake;
    std::vector<Contact> ended;
  };

  struct Candidate {
    Entity entity;
    std::uint32_t slot;
    /// It is lowest for those that are kept first, and 0 for one that is not dynamic.
    std::uint64_t rank;
  };

  /// One thread's scratch memory.
  struct alignas(64) Workbench {
    NarrowPhase narrow_phase;
    std::vector<Candidate> candidates;
    std::vector<Pair> pairs;
    std::vector<Manifold> manifolds;
  };

  class BodyUpdate;

  void find_from(StepContext& step, std::size_t first_mover);

  std::vector<Findings> findings_;
  std::vector<Workbench> benches_;
};

}  // namespace orrery::physics::detail
