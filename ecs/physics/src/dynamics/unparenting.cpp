#include "dynamics/unparenting.hpp"

#include <map>
#include <optional>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/rigid_body.hpp>

#include "geometry/linear.hpp"

namespace orrery::physics::detail {
namespace {

struct Placement {
  Pose pose{};
  Vec3 scale{1, 1, 1};
  // What hides it from clients, which must go on doing so.
  std::optional<Audience> audience{};
  /// The player whom that Audience admits besides its teams.
  Entity owner{};
  bool disabled = false;
};

template <class T>
T own_or_default(const World& world, Entity entity) {
  const T* value = world.find<T>(entity);
  return value != nullptr ? *value : T{};
}

// From the ancestors' components, because LocalToWorld is as old as the start of the group.
Placement placement_in_world(const World& world, Entity entity) {
  Placement whole;
  for (; entity; entity = own_or_default<Parent>(world, entity).entity) {
    const auto [x, y, z] = own_or_default<Scale>(world, entity);
    const Mat3 axes = diagonal({x, y, z}) * matrix_of(whole.pose.rotation);
    if (Vec3{x, y, z} != splat(1)) {
      whole.scale = times(whole.scale, {length(axes.x), length(axes.y), length(axes.z)});
    }
    whole.pose =
        Pose{own_or_default<Position>(world, entity), own_or_default<Rotation>(world, entity)} *
        Pose{times(whole.pose.position, {x, y, z}), whole.pose.rotation};
    if (const auto* audience = world.find<Audience>(entity);
        audience != nullptr && !whole.audience) {
      whole.audience = *audience;
      whole.owner = own_or_default<Owner>(world, entity).player;
    }
    whole.disabled = whole.disabled || world.has<Disabled>(entity);
  }
  return whole;
}

}  // namespace

Unparenting::Unparenting(World& world)
    : world_(&world),
      children_(world.storage(), core::make_filter<With<Parent>, WithAny<RigidBody, Character>>(
                                     world.storage().registry())) {}

void Unparenting::run() {
  std::map<Entity, Placement> found;
  children_.each_run([&](const core::Rows& rows) {
    for (const Entity entity : rows.entities()) {
      found[entity] = placement_in_world(*world_, entity);
    }
  });
  for (const auto& [entity, placement] : found) {
    const auto& [pose, scale, audience, owner, disabled] = placement;
    world_->remove<Parent>(entity);
    world_->add(entity, Position{pose.position});
    world_->add(entity, Rotation{pose.rotation});
    if (scale != splat(1) || world_->has<Scale>(entity)) {
      world_->add(entity, Scale{scale.x, scale.y, scale.z});
    }
    if (audience) {
      world_->add(entity, *audience);
    }
    if (owner && !world_->has<Owner>(entity)) {
      world_->add(entity, Owner{owner});
    }
    if (disabled) {
      world_->add<Disabled>(entity);
    }
  }
}

}  // namespace orrery::physics::detail
