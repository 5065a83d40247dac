#include "space/validation.hpp"

#include <cstring>
#include <optional>

#include <orrery/ecs/text.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::physics::detail {
namespace {

constexpr float max_push = 1e18F;

[[noreturn, gnu::cold]] void refuse_number(const char* name, float value, float low, float high) {
  throw Error(std::string(name) + " is " + to_text(value) + ", and must be from " + to_text(low) +
              " to " + to_text(high));
}

void require(const char* name, float value, float low, float high) {
  if (!(value >= low) || value > high) {
    refuse_number(name, value, low, high);
  }
}

void require(const char* name, const Vec3& value, float bound) {
  for (const float part : {value.x, value.y, value.z}) {
    require(name, part, -bound, bound);
  }
}

void require_rotation(const char* name, const Quat& rotation) {
  require(name, square_root(length_squared(vector_part(rotation)) + (rotation.w * rotation.w)),
          0.5F, 2);
}

template <class T>
std::optional<T> baked(const core::BakedEntity& entity) {
  const std::span<const std::byte> bytes = entity.bytes_of(component_type<T>);
  return bytes.empty() ? std::nullopt : std::optional(core::load<T>(bytes.data()));
}

Shape baked_shape(const core::BakedEntity& entity, const Collider& collider) {
  std::vector<ColliderPart> parts;
  const std::span<const std::byte> bytes = entity.bytes_of(component_type<ColliderPart>);
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(ColliderPart)) {
    parts.push_back(core::load<ColliderPart>(&bytes[offset]));
  }
  const Scale scale = baked<Scale>(entity).value_or(Scale{});
  return {collider, parts, Vec3{scale.x, scale.y, scale.z},
          [&](const core::AssetKind& kind, std::string_view name) {
            return entity.assets->get(kind, name).values.front().get();
          }};
}

}  // namespace

void check_pose(const Vec3& position, const Quat& rotation) {
  require("a part of the Position", position, max_position);
  require_rotation("the length of the Rotation", rotation);
}

void check_material(const Collider& collider) {
  require("Collider.friction", collider.friction, 0, 1e6F);
  require("Collider.restitution", collider.restitution, 0, 1);
}

void check_body(const RigidBody& body) {
  require("RigidBody.mass", body.mass, 1e-6F, 1e12F);
  require("a part of RigidBody.velocity", body.velocity, max_push);
  require("a part of RigidBody.angular_velocity", body.angular_velocity, max_push);
  require("a part of RigidBody.force", body.force, max_push);
  require("a part of RigidBody.torque", body.torque, max_push);
  require("a part of RigidBody.impulse", body.impulse, max_push);
  require("a part of RigidBody.angular_impulse", body.angular_impulse, max_push);
  require("RigidBody.damping", body.damping, 0, 1e6F);
  require("RigidBody.angular_damping", body.angular_damping, 0, 1e6F);
  require("RigidBody.gravity_scale", body.gravity_scale, -1e6F, 1e6F);
}

void check_roles(const Proxy& proxy) {
  if (proxy.motion == Motion::dynamic && proxy.shape.is_mesh()) {
    throw Error(
        "a mesh or a height field cannot be dynamic: use a hull or a compound, or make the "
        "RigidBody kinematic");
  }
  if (proxy.character && proxy.motion != Motion::fixed) {
    throw Error("an entity cannot have both a Character and a RigidBody");
  }
  if (proxy.character && (proxy.shape.parts().size() != 1 || !proxy.shape.parts()[0].is_round())) {
    throw Error("a Character needs a Collider that is a capsule or a sphere");
  }
}

void check_character(const Character& character) {
  require("a part of Character.move", character.move, 1000);
  require("Character.jump", character.jump, -1000, 1000);
  require("Character.step_height", character.step_height, 0, 1000);
  require("Character.max_slope", character.max_slope, 0, 1.5F);
  require("Character.push_force", character.push_force, 0, max_push);
  require("Character.gravity_scale", character.gravity_scale, -1e6F, 1e6F);
  require("a part of Character.velocity", character.velocity, 1e6F);
  require("a part of Character.carried", character.carried, 1000);
  require("a part of Character.ground_normal", character.ground_normal, 2);
}

void check_joint(const Joint& joint) {
  if (joint.kind > JointKind::distance) {
    throw Error("Joint.kind is none of the kinds");
  }
  if (joint.body && joint.body == joint.base) {
    throw Error("a Joint's body and base are the same entity");
  }
  require("a part of Joint.anchor", joint.anchor, max_position);
  require("a part of Joint.base_anchor", joint.base_anchor, 4 * max_position);
  require("the length of Joint.axis", length(joint.axis), 1e-6F, 1e6F);
  require("Joint.low", joint.low, -max_position, max_position);
  require("Joint.high", joint.high, joint.limited ? joint.low : -max_position, max_position);
  require("Joint.swing", joint.swing, 0, 1e6F);
  require("Joint.motor_speed", joint.motor_speed, -1000, 1000);
  require("Joint.motor_force", joint.motor_force, 0, infinity);
  require("Joint.rest_length", joint.rest_length, 0, 8 * max_position);
  require_rotation("the length of Joint.rest_rotation", joint.rest_rotation);
}

void check_settings(const PhysicsSettings& settings) {
  require("a part of PhysicsSettings.gravity", settings.gravity, 1e6F);
}

void check_baked_entity(const core::BakedEntity& entity) {
  const auto collider = baked<Collider>(entity);
  const auto body = baked<RigidBody>(entity);
  const auto character = baked<Character>(entity);
  if (collider || body || character) {
    check_pose(baked<Position>(entity).value_or(Position{}),
               baked<Rotation>(entity).value_or(Rotation{}));
    check_material(collider.value_or(Collider{}));
    check_body(body.value_or(RigidBody{}));
    check_character(character.value_or(Character{}));
    check_roles({.motion = motion_of(body ? &*body : nullptr),
                 .character = character.has_value(),
                 .shape = baked_shape(entity, collider.value_or(Collider{}))});
  }
  if (const auto joint = baked<Joint>(entity)) {
    check_joint(*joint);
  }
  if (const auto settings = baked<PhysicsSettings>(entity)) {
    check_settings(*settings);
  }
}

}  // namespace orrery::physics::detail
