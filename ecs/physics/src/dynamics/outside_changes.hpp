// Takes in what systems, commands and admins have done to bodies since the last step: it adds and
// drops their states, and wakes those that a change concerns.
//
// The cache only says where to look. What has changed is told from the saved fingerprints, so a
// restored world, which looks at every body, finds just what the original does.
#pragma once

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

class OutsideChanges {
 public:
  /// It leaves every body that is awake in `step.woken`.
  void take_in(StepContext& step);

 private:
  void take_in_settings(StepContext& step);
  void compare(StepContext& step, std::uint32_t index);
  void disturb(StepContext& step, const Aabb& box);

  std::vector<std::uint32_t> indices_;
  /// Those whose activity must be settled anew.
  std::vector<std::uint32_t> altered_;
  std::vector<std::uint32_t> to_wake_;
};

}  // namespace orrery::physics::detail
