// What physics knows of one entity that has a Collider or a RigidBody. It follows from the entity's
// components alone.
#pragma once

#include <orrery/ecs/entity.hpp>

#include "geometry/shape.hpp"

namespace orrery::physics::detail {

enum class Motion : std::uint8_t { fixed, kinematic, dynamic };

struct alignas(64) Proxy {
  Entity entity{};
  Motion motion = Motion::fixed;
  bool trigger = false;
  bool character = false;
  bool has_parent = false;
  /// Both are 0 if it has no Collider, or that is switched off.
  std::uint32_t layers = 0;
  std::uint32_t mask = 0;
  Pose pose{};
  Shape shape{};
  float friction = 0;
  float restitution = 0;
  /// Of all but its pose.
  std::uint64_t fingerprint = 0;
  Aabb box{};

  /// From the values of its Position and Rotation.
  void place(const Vec3& position, const Quat& rotation) {
    pose = {position, normalize(rotation)};
    box = shape.bounds(pose);
  }
  [[nodiscard]] bool is_level() const { return entity && motion == Motion::fixed && !character; }
  [[nodiscard]] Vec3 centre_of_mass() const { return pose * shape.centre; }
  /// Its pose in a frame with this origin.
  [[nodiscard]] Pose pose_from(const Vec3& origin) const {
    return {pose.position - origin, pose.rotation};
  }
};

}  // namespace orrery::physics::detail
