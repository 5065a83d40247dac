// Makes an entity move: by gravity, forces, contacts and joints, or if it is kinematic, only by its
// velocity. Each step writes its Position and Rotation. Any system may write those too, or any
// field here, and a write that changes something wakes the body.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

/// A choice among the world's axes.
struct Axes {
  bool x = false;
  bool y = false;
  bool z = false;
};
ORRERY_STRUCT(Axes, field(x), field(y), field(z));

/// Vectors are in the world's frame, and units are kilograms, metres, seconds and radians.
struct RigidBody {
  /// It is spread evenly through the Collider.
  float mass = 1;
  /// Of the centre of mass.
  Vec3 velocity{};
  Vec3 angular_velocity{};

  // Add to these. The next step applies them at the centre of mass, and clears them.
  Vec3 force{};
  Vec3 torque{};
  Vec3 impulse{};
  Vec3 angular_impulse{};

  /// A speed falls by the factor e in 1 / damping seconds.
  float damping = 0;
  float angular_damping = 0;
  float gravity_scale = 1;
  /// It does not move along these, or turn about those. For a 2D game, lock z here and x and y
  /// there.
  Axes lock_position{};
  Axes lock_rotation{};
  /// Nothing pushes it, and it pushes dynamic bodies as if its mass were infinite.
  bool kinematic = false;
  /// The step keeps this. Clear it to wake the body, or set it in a new one to start asleep.
  bool asleep = false;

  // `arm` goes from the centre of mass to where the push is.
  void add_force_at(const Vec3& push, const Vec3& arm) {
    force += push;
    torque += cross(arm, push);
  }
  void add_impulse_at(const Vec3& push, const Vec3& arm) {
    impulse += push;
    angular_impulse += cross(arm, push);
  }
};
ORRERY_COMPONENT(RigidBody, field(mass), field(velocity), field(angular_velocity), field(force),
                 field(torque), field(impulse), field(angular_impulse), field(damping, minimum(0)),
                 field(angular_damping, minimum(0)), field(gravity_scale), field(lock_position),
                 field(lock_rotation), field(kinematic), field(asleep));

}  // namespace orrery::physics
