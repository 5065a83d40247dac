// One step of a world's bodies. It holds only memory and code: all that lasts is in the world.
//
// Constraints are soft, and are solved once in each of several sub-steps. That stacks better than
// many rounds over one long step.
#pragma once

#include "dynamics/contact_events.hpp"
#include "dynamics/contact_finder.hpp"
#include "dynamics/contact_solver.hpp"
#include "dynamics/joint_solver.hpp"
#include "dynamics/outside_changes.hpp"
#include "dynamics/sleep.hpp"
#include "dynamics/unparenting.hpp"

namespace orrery::physics::detail {

class Stepper {
 public:
  Stepper(World& world, JobPool& pool, bool wide);

  /// It must have the world to itself.
  void step(float dt);

 private:
  void begin(float dt);
  void solve();
  void write_results();
  void put_to_sleep();
  void finish();

  StepContext step_;
  Unparenting unparenting_;
  OutsideChanges outside_changes_;
  ContactFinder contact_finder_;
  ContactSolver contacts_;
  JointSolver joints_;
  IslandBuilder islands_;
  ContactEvents events_;
};

}  // namespace orrery::physics::detail
