// Holds one body to another, or to the world. Any entity may have the Joint, so a body with several
// gives each an entity of its own. A joint does nothing once either end has been destroyed.
//
//   world.create(Joint{.kind = JointKind::hinge, .body = door, .anchor = {-0.5F, 0, 0}});
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

/// Each but `fixed` has one coordinate that its limits and its motor act on.
enum class JointKind : std::uint8_t {
  fixed,
  /// The body turns freely about the anchor. The coordinate is its twist about the axis.
  ball,
  /// The coordinate is the angle about the axis. Its limits must be less than a turn apart.
  hinge,
  /// The coordinate is how far the body has moved along the axis.
  slider,
  /// The coordinate is the distance between the anchors. With no limits and no motor it is a rod.
  distance,
};
ORRERY_ENUM(JointKind, fixed, ball, hinge, slider, distance);

struct Joint {
  JointKind kind = JointKind::fixed;
  /// With no entity, it is the one that has this component.
  Entity body{};
  /// With no entity, it is the world.
  Entity base{};
  // In the body's frame, in metres whatever its Scale.
  Vec3 anchor{};
  Vec3 axis = up;
  /// In the base's frame. Only a distance joint needs it to be given.
  Vec3 base_anchor{};

  /// The coordinate stays between `low` and `high`.
  bool limited = false;
  float low = 0;
  float high = 0;
  /// How far a ball joint's axis may tilt.
  float swing = pi;

  /// The motor drives the coordinate at this speed, with at most this force or torque.
  float motor_speed = 0;
  float motor_force = 0;

  /// Whether the two still collide with each other.
  bool collide = false;

  /// The first step sets this. It takes the bodies as they stand then as the joint's zero, and
  /// notes that in `base_anchor` and in the fields below. Clear it to take them anew.
  bool attached = false;
  /// The body's rotation in the base's frame.
  Quat rest_rotation{};
  float rest_length = 0;
};
ORRERY_COMPONENT(Joint, enableable, field(kind), field(body), field(base), field(anchor),
                 field(axis), field(base_anchor), field(limited), field(low), field(high),
                 field(swing, minimum(0)), field(motor_speed), field(motor_force, minimum(0)),
                 field(collide), field(attached), field(rest_rotation), field(rest_length));

}  // namespace orrery::physics
