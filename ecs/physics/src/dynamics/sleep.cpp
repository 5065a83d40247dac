#include "dynamics/sleep.hpp"

#include "geometry/fingerprint.hpp"

namespace orrery::physics::detail {

void wake(StepContext& step, std::uint32_t index) {
  BodyState* body = step.state->bodies.find(index);
  if (body != nullptr) {
    body->calm_seconds = 0;
  }
  for (; body != nullptr && body->activity == Activity::asleep;
       body = step.state->bodies.find(std::exchange(body->next, 0))) {
    body->activity = Activity::awake;
    body->calm_seconds = 0;
    body->fingerprint = 0;
    body->box = {};
    step.woken.push_back(body->entity.index());
  }
}

std::uint64_t resting_fingerprint(const Proxy& proxy, const RigidBody* body) {
  Fingerprint print;
  Pose pose = proxy.pose;
  if (proxy.has_parent || proxy.character) {
    // These share the last jitter of a body that is settling, and would keep it awake for ever.
    const auto coarse = [](float value) { return std::floor((value * 8192) + 0.37F); };
    const auto [at, turn] = pose;
    pose = {{coarse(at.x), coarse(at.y), coarse(at.z)},
            {coarse(turn.x), coarse(turn.y), coarse(turn.z), coarse(turn.w)}};
  }
  print.add(proxy.fingerprint, pose);
  if (body != nullptr) {
    // Adding zero takes the sign off -0, which a system that scales a velocity may leave.
    for (const Vec3& vector : {body->velocity, body->angular_velocity, body->force, body->torque,
                               body->impulse, body->angular_impulse}) {
      print.add(vector + Vec3{});
    }
    print.add(body->mass, body->gravity_scale, body->lock_position, body->lock_rotation,
              body->asleep);
  }
  return print.value();
}

void lay_to_rest(BodyState& state, const Proxy& proxy, const RigidBody* body) {
  const bool dynamic = proxy.motion == Motion::dynamic;
  state.activity = dynamic ? Activity::asleep : Activity::still;
  state.next = dynamic ? state.entity.index() : 0;
  state.calm_seconds = 0;
  state.fingerprint = resting_fingerprint(proxy, body);
  state.box = proxy.layers != 0 && !proxy.trigger ? proxy.box : Aabb{};
}

bool IslandBuilder::begin(const StepContext& step) {
  if (!step.settings.sleep) {
    return false;
  }
  parents_.assign(step.movers.size(), not_dynamic);
  calm_.assign(step.movers.size(), 0);
  for (std::uint32_t index = 1; index < step.movers.size(); ++index) {
    if (const Mover& mover = step.movers[index]; mover.dynamic) {
      parents_[index] = index;
      calm_[index] = mover.state->calm_seconds >= seconds_to_sleep ? 1 : 0;
    }
  }
  return std::ranges::count(calm_, 1) != 0;
}

std::uint32_t IslandBuilder::root_of(std::uint32_t mover) {
  while (parents_[mover] != mover) {
    parents_[mover] = parents_[parents_[mover]];
    mover = parents_[mover];
  }
  return mover;
}

void IslandBuilder::join(std::uint32_t a, std::uint32_t b) {
  if (parents_[a] != not_dynamic && parents_[b] != not_dynamic) {
    const auto [first, second] = std::minmax({root_of(a), root_of(b)});
    parents_[second] = first;
    calm_[first] &= calm_[second];
  }
}

void IslandBuilder::put_calm_islands_to_sleep(StepContext& step) {
  for (std::uint32_t index = 1; index < step.movers.size(); ++index) {
    if (parents_[index] == not_dynamic || calm_[root_of(index)] == 0) {
      continue;
    }
    const Mover& mover = step.movers[index];
    auto* body = value_at<RigidBody>(mover.where, step.space->ids.body);
    body->velocity = {};
    body->angular_velocity = {};
    body->asleep = true;
    lay_to_rest(*mover.state, step.space->proxies.in_slot(mover.slot), body);
    std::swap(mover.state->next, step.movers[root_of(index)].state->next);
  }
}

}  // namespace orrery::physics::detail
