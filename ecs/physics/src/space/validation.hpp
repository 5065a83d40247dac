// The values that physics takes. Each check throws Error, with what is wrong. The bounds keep every
// intermediate result finite, so that one body cannot spoil another.
#pragma once

#include <orrery/ecs/detail/entity_check.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/joint.hpp>
#include <orrery/physics/rigid_body.hpp>
#include <orrery/physics/settings.hpp>

#include "space/proxy.hpp"

namespace orrery::physics::detail {

/// In metres from the origin, along any axis.
inline constexpr float max_position = 1e6F;

void check_pose(const Vec3& position, const Quat& rotation);
void check_material(const Collider& collider);
void check_body(const RigidBody& body);
/// That its motion and its shape go together.
void check_roles(const Proxy& proxy);
void check_character(const Character& character);
void check_joint(const Joint& joint);
void check_settings(const PhysicsSettings& settings);

/// All of those, for an entity of a scene.
void check_baked_entity(const core::BakedEntity& entity);

inline Motion motion_of(const RigidBody* body) {
  if (body == nullptr) {
    return Motion::fixed;
  }
  return body->kinematic ? Motion::kinematic : Motion::dynamic;
}

}  // namespace orrery::physics::detail
