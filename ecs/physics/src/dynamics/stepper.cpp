#include "dynamics/stepper.hpp"

#include <orrery/ecs/resource.hpp>

#include "dynamics/movers.hpp"

namespace orrery::physics::detail {

Stepper::Stepper(World& world, JobPool& pool, bool wide)
    : step_{&world, &pool}, contacts_(wide), joints_(world) {
  world.resources().declare(Resource<PhysicsState>::type);
  world.resources().declare(Cache<Space>::type);
}

void Stepper::step(float dt) {
  begin(dt);
  contact_finder_.find(step_);
  if (step_.movers.size() > 1) {
    solve();
    step_.in_parallel(1, step_.movers.size(), StepContext::job_size,
                      [this](std::size_t index, unsigned lane) {
                        write_back(step_, index);
                        events_.note_pairs(*step_.movers[index].state, lane);
                      });
    put_to_sleep();
  }
  publish_movers(step_);
  events_.finish(step_);
  finish();
}

void Stepper::begin(float dt) {
  step_.space = &*Cache<Space>(*step_.world);
  step_.state = &*Resource<PhysicsState>(*step_.world);
  step_.space->refresh();
  events_.begin(step_);
  outside_changes_.take_in(step_);
  joints_.take_in(step_);

  constexpr float max_substeps = 64;
  const float wanted = std::ceil((dt * static_cast<float>(step_.settings.substep_rate)) - 0.01F);
  step_.dt = dt;
  step_.substeps = static_cast<unsigned>(std::clamp(wanted, 1.F, max_substeps));
  step_.substep = dt / static_cast<float>(step_.substeps);
  step_.movers.resize(1);
  step_.solver_bodies.resize(1);
  step_.mover_of.resize(step_.space->proxies.slots());
}

void Stepper::solve() {
  joints_.prepare(step_);
  contacts_.prepare(step_);
  const auto run = [this](Pass pass) {
    joints_.solve(step_, pass);
    contacts_.solve(step_, pass);
  };
  for (unsigned substep = 0; substep < step_.substeps; ++substep) {
    accelerate_movers(step_);
    run(Pass::warm_start);
    run(Pass::push);
    advance_movers(step_);
    run(Pass::relax);
  }
  contacts_.solve(step_, Pass::bounce);
  contacts_.store(step_);
}

void Stepper::put_to_sleep() {
  if (!islands_.begin(step_)) {
    return;
  }
  for (const ContactLink& contact : step_.contacts) {
    islands_.join(contact.a, contact.b);
  }
  for (const JointConstraint& joint : joints_.constraints()) {
    islands_.join(joint.a, joint.b);
  }
  islands_.put_calm_islands_to_sleep(step_);
}

void Stepper::finish() {
  std::vector<std::uint32_t>& awake = step_.state->awake;
  awake.clear();
  for (const Mover& mover : std::span(step_.movers).subspan(1)) {
    step_.mover_of[mover.slot] = 0;
    if (mover.state->activity == Activity::awake) {
      awake.push_back(mover.state->entity.index());
    }
  }
  if (!std::ranges::is_sorted(awake)) {
    std::ranges::sort(awake);
  }
  step_.changed.clear();
}

}  // namespace orrery::physics::detail
