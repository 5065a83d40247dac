// Makes an entity move: by gravity, forces, contacts and joints, or if it is kinematic, only by its
// velocity. Each step writes its Position and Rotation. Any system may write those too, or any
// field here, and a write that changes something wakes the body.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

/// A choice among the world's axes, which has none by default.
struct Axes {
  bool x = false;  ///< True if the X axis is chosen.
  bool y = false;  ///< True if the Y axis is chosen.
  bool z = false;  ///< True if the Z axis is chosen.
};
ORRERY_STRUCT(Axes, field(x), field(y), field(z));

/// A component that lets physics move an entity. Vectors are in the world's frame, and the units
/// are kilograms, metres, seconds and radians.
///
/// To push the body, add to `force`, `torque`, `impulse` or `angular_impulse`. The next step
/// applies them at the centre of mass, and clears them.
struct RigidBody {
  /// The mass in kilograms, which is spread evenly through the Collider.
  float mass = 1;
  Vec3 velocity{};          ///< The velocity of the centre of mass.
  Vec3 angular_velocity{};  ///< The spin's axis, times its radians a second.

  Vec3 force{};            ///< The force for the next step, in newtons.
  Vec3 torque{};           ///< The torque for the next step, in newton metres.
  Vec3 impulse{};          ///< The impulse for the next step, in newton seconds.
  Vec3 angular_impulse{};  ///< The angular impulse for the next step, in newton metre seconds.

  /// Slows the body: its speed falls by the factor e in 1 / damping seconds.
  float damping = 0;
  /// Slows the body's spin, as `damping` slows its speed.
  float angular_damping = 0;
  /// The factor by which the world's gravity is multiplied for this body.
  float gravity_scale = 1;
  /// The axes that the body does not move along. For a 2D game, lock z.
  Axes lock_position{};
  /// The axes that the body does not turn about. For a 2D game, lock x and y.
  Axes lock_rotation{};
  /// If true, nothing pushes the body, and it pushes dynamic bodies as if its mass were infinite.
  bool kinematic = false;
  /// True while the body is at rest and is not simulated. The step writes this. Clear it to wake
  /// the body, or set it in a new body to start asleep.
  bool asleep = false;

  /// Adds a force that acts off centre, and its torque. `arm` goes from the centre of mass to where
  /// the force acts.
  void add_force_at(const Vec3& push, const Vec3& arm) {
    force += push;
    torque += cross(arm, push);
  }
  /// Adds an impulse that acts off centre, and its spin. `arm` goes from the centre of mass to
  /// where the impulse acts.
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
