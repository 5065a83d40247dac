#include "dynamics/outside_changes.hpp"

#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/transform.hpp>

#include "dynamics/sleep.hpp"
#include "geometry/fingerprint.hpp"
#include "space/validation.hpp"

namespace orrery::physics::detail {
namespace {

void end_contacts(StepContext& step, BodyState& state) {
  for (const Pair& pair : state.pairs) {
    if (pair.touching != 0) {
      step.state->ended.push_back(contact_between(state.entity, pair.other));
    }
  }
  state.pairs.clear();
  state.manifolds.clear();
}

// Otherwise a level would reach only the clients that look at its origin.
void give_replication_bounds(StepContext& step, const Proxy& proxy) {
  constexpr float small = 4;
  if (proxy.shape.outer_radius + length(proxy.shape.centre) <= small) {
    return;
  }
  World& world = *step.world;
  const Vec3 scale = Space::scale_of(world.storage().entities().locate(proxy.entity));
  const Aabb scaled = proxy.shape.bounds({});
  Aabb box{over(scaled.low, scale), over(scaled.high, scale)};
  if (const auto* own = world.find<ReplicationBounds>(proxy.entity)) {
    const Aabb given{own->centre - (own->size / 2), own->centre + (own->size / 2)};
    if (contains(grown(given, 0.01F), box)) {
      return;
    }
    box = merge(box, given);
  }
  world.add(proxy.entity, ReplicationBounds{box.size(), box.centre()});
}

void give_pose(World& world, const Proxy& proxy) {
  if ((proxy.motion != Motion::fixed || proxy.character) && !world.has<Position>(proxy.entity)) {
    world.add<Position>(proxy.entity);
  }
  if (proxy.motion != Motion::fixed && !world.has<Rotation>(proxy.entity)) {
    world.add<Rotation>(proxy.entity);
  }
}

bool is_at_rest(const RigidBody& body) {
  return std::ranges::all_of(std::array{body.velocity, body.angular_velocity, body.force,
                                        body.torque, body.impulse, body.angular_impulse},
                             [](const Vec3& vector) { return vector == Vec3{}; });
}

// For a body that is new, or has been changed.
void settle(StepContext& step, std::uint32_t index) {
  const Proxy* proxy = step.space->proxies.find(index);
  BodyState* state = step.state->bodies.find(index);
  if (state != nullptr && (proxy == nullptr || proxy->entity != state->entity)) {
    end_contacts(step, *state);
    step.state->bodies.erase(index);
    state = nullptr;
  }
  if (proxy == nullptr) {
    return;
  }
  const bool fresh = state == nullptr;
  state = fresh ? &step.state->bodies.insert(index) : state;
  state->entity = proxy->entity;
  if (std::exchange(state->shape_fingerprint, proxy->fingerprint) != proxy->fingerprint) {
    give_replication_bounds(step, *proxy);
  }
  if (proxy->motion != Motion::dynamic) {
    end_contacts(step, *state);
  }
  const auto* body = step.world->find<RigidBody>(proxy->entity);
  const bool may_rest =
      proxy->motion != Motion::dynamic || (fresh && body->asleep && step.settings.sleep);
  if (body == nullptr || (may_rest && is_at_rest(*body))) {
    lay_to_rest(*state, *proxy, body);
  } else {
    state->activity = Activity::awake;
    state->fingerprint = 0;
    state->box = {};
    step.woken.push_back(index);
  }
}

}  // namespace

void OutsideChanges::take_in(StepContext& step) {
  Space& space = *step.space;
  if (std::exchange(space.history_lost, false)) {
    step.state->bodies.each(
        [&](const BodyState& body) { space.touched.insert(body.entity.index()); });
  }
  indices_ = space.touched.list();
  space.touched.clear();
  std::ranges::sort(indices_);
  step.woken = step.state->awake;

  altered_.clear();
  to_wake_.clear();
  take_in_settings(step);
  for (const std::uint32_t index : indices_) {
    compare(step, index);
  }
  // An island is woken before it loses a member, and what is new may then still start asleep.
  for (const std::uint32_t index : to_wake_) {
    wake(step, index);
  }
  for (const std::uint32_t index : altered_) {
    settle(step, index);
    step.changed.insert(index);
  }
  if (!altered_.empty()) {
    std::erase_if(step.woken, [&](std::uint32_t index) {
      const BodyState* body = step.state->bodies.find(index);
      return body == nullptr || body->activity != Activity::awake;
    });
  }
}

void OutsideChanges::take_in_settings(StepContext& step) {
  const Entity holder = step.world->holder<PhysicsSettings>();
  step.settings = holder ? step.world->get<PhysicsSettings>(holder) : PhysicsSettings{};
  try {
    check_settings(step.settings);
  } catch (const Error& error) {
    step.space->report(holder, "physics settings", error.what());
    step.settings = {};
  }
  const std::uint64_t print = Fingerprint().add(step.settings.gravity, step.settings.sleep).value();
  if (std::exchange(step.state->settings_fingerprint, print) != print) {
    step.state->bodies.each(
        [&](const BodyState& body) { to_wake_.push_back(body.entity.index()); });
  }
}

void OutsideChanges::compare(StepContext& step, std::uint32_t index) {
  const Proxy* proxy = step.space->proxies.find(index);
  const BodyState* state = step.state->bodies.find(index);
  if (proxy == nullptr && state == nullptr) {
    return;
  }
  if (proxy != nullptr) {
    give_pose(*step.world, *proxy);
  }
  if (proxy != nullptr && state != nullptr && proxy->entity == state->entity &&
      (state->activity == Activity::awake
           ? state->shape_fingerprint == proxy->fingerprint
           : state->fingerprint ==
                 resting_fingerprint(*proxy, step.world->find<RigidBody>(proxy->entity)))) {
    return;
  }
  altered_.push_back(index);
  if (state != nullptr) {
    to_wake_.push_back(index);
    // What started asleep on it is in no island with it. One that is awake has no box here.
    if (!state->box.empty()) {
      disturb(step, state->box);
    }
  }
  if (proxy != nullptr && proxy->motion != Motion::dynamic && proxy->layers != 0 &&
      !proxy->trigger) {
    disturb(step, proxy->box);
  }
}

void OutsideChanges::disturb(StepContext& step, const Aabb& box) {
  if (step.state->bodies.size() == 0) {
    return;
  }
  step.space->solids.touching(grown(box, 2 * contact_margin), [&](std::uint32_t slot) {
    if (const Proxy& near = step.space->proxies.in_slot(slot); near.motion == Motion::dynamic) {
      to_wake_.push_back(near.entity.index());
    }
  });
}

}  // namespace orrery::physics::detail
