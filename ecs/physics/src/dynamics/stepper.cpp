#include "dynamics/stepper.hpp"

#include <orrery/ecs/resource.hpp>

#include "dynamics/movers.hpp"

namespace orrery::physics::detail {

Stepper::Stepper(World& world, JobPool& pool, bool wide)
    : step_{.world = &world, .pool = &pool}, unparenting_(world), contacts_(wide), joints_(world) {
  world.resources().declare(Resource<PhysicsState>::type);
  world.resources().declare(Cache<Space>::type);
}

void Stepper::step(float dt) {
  begin(dt);
  contact_finder_.find(step_);
  if (step_.movers.size() > 1) {
    solve();
    write_results();
    put_to_sleep();
  }
  publish_movers(step_);
  events_.finish(step_);
  finish();
}

void Stepper::begin(float dt) {
  step_.space = &*Cache<Space>(*step_.world);
  step_.state = &*Resource<PhysicsState>(*step_.world);
  unparenting_.run();
  step_.space->refresh();
  events_.begin(step_);
  outside_changes_.take_in(step_);
  joints_.take_in(step_);

  constexpr float max_substeps = 64;
  const float wanted = std::ceil((dt * static_cast<float>(step_.settings.substep_rate)) - 0.01F);
  step_.dt = dt;
  step_.substeps = static_cast<unsigned>(std::clamp(wanted, 1.F, max_substeps));
  step_.substep = dt / static_cast<float>(step_.substeps);
  step_.movers_by_entity.clear();
  step_.mover_of.resize(step_.space->proxies.slots());
}

void Stepper::solve() {
  joints_.prepare(step_);
  contacts_.prepare(step_);
  const auto run = [this](Pass pass) {
    joints_.solve(step_, pass);
    contacts_.solve(step_, pass);
  };
  const std::size_t work =
      step_.contacts.size() + (8 * joints_.constraints().size()) + (step_.movers.size() / 4);
  step_.team.lead(*step_.pool, work > 1000, [&] {
    for (unsigned substep = 0; substep < step_.substeps; ++substep) {
      accelerate_movers(step_, substep == 0);
      joints_.solve(step_, Pass::warm_start);
      if (substep == 0) {
        contacts_.solve(step_, Pass::warm_start);
      }
      run(Pass::push);
      advance_movers(step_);
      run(Pass::relax);
    }
    contacts_.solve(step_, Pass::bounce);
  });
  contacts_.store(step_);
}

void Stepper::write_results() {
  const std::vector<std::uint32_t>& order = step_.movers_by_entity;
  step_.in_parallel(0, order.size(), 2 * StepContext::job_size,
                    [&](std::size_t place, unsigned lane) {
                      const auto ahead = [&](std::size_t by) {
                        return order[std::min(place + by, order.size() - 1)];
                      };
                      fetch(&step_.movers[ahead(6)]);
                      fetch(&step_.solver_bodies[ahead(6)]);
                      const BodyState& next = *step_.movers[ahead(3)].state;
                      fetch(std::span(next.pairs));
                      for (const Manifold& manifold : next.manifolds) {
                        core::prefetch(&manifold.gap);
                      }
                      write_back(step_, order[place]);
                      events_.note_pairs(*step_.movers[order[place]].state, lane);
                    });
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
  for (const std::uint32_t number : step_.movers_by_entity) {
    const Mover& mover = step_.movers[number];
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
