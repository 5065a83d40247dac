// Follows the world's joints, and solves those that are awake, by colour and on all threads.
#pragma once

#include <orrery/ecs/detail/selection.hpp>

#include "dynamics/colouring.hpp"
#include "dynamics/joint_constraint.hpp"

namespace orrery::physics::detail {

class JointSolver {
 public:
  explicit JointSolver(World& world);

  /// Attaches new joints, wakes the bodies of those that have changed, and fills `joined_pairs`.
  void take_in(StepContext& step);
  /// Once all movers are known.
  void prepare(StepContext& step);
  void solve(StepContext& step, Pass pass);

  [[nodiscard]] std::span<const JointConstraint> constraints() const { return constraints_; }

 private:
  /// A joint whose ends are both there.
  struct Link {
    /// Its place among the state's joints.
    std::size_t state;
    const Joint* joint;
    const Proxy* body;
    const Proxy* base;
  };

  JointState read(StepContext& step, Entity entity);

  core::Selection selection_;
  std::vector<Entity> entities_;
  std::vector<JointState> before_;
  std::vector<Link> links_;
  std::vector<JointConstraint> constraints_;
  Colouring colouring_;
  /// Sorted: each constraint's colour, and its place.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order_;
};

}  // namespace orrery::physics::detail
