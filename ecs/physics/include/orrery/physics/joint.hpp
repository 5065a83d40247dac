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

/// The motion that a Joint allows. Each kind except `fixed` has one coordinate, on which the limits
/// and the motor act.
enum class JointKind : std::uint8_t {
  /// The body cannot move or turn relative to the base.
  fixed,
  /// The body turns freely about the anchor. The coordinate is its twist about the axis.
  ball,
  /// The body turns about the axis, and that angle is the coordinate. The limits must be less than
  /// a turn apart.
  hinge,
  /// The body slides along the axis. The coordinate is how far it has moved.
  slider,
  /// The coordinate is the distance between the anchors. With no limits and no motor, the joint is
  /// a rod.
  distance,
};
ORRERY_ENUM(JointKind, fixed, ball, hinge, slider, distance);

/// An enableable component that holds a body to a base. Angles are in radians, and lengths in
/// metres.
struct Joint {
  /// The motion that the joint allows.
  JointKind kind = JointKind::fixed;
  /// The entity that is held. With no entity, it is the one that has this component.
  Entity body{};
  /// The entity that the body is held to. With no entity, it is the world.
  Entity base{};
  /// Where the joint is, in the body's frame. It is in metres, whatever the body's Scale.
  Vec3 anchor{};
  /// The direction to turn about or slide along, in the body's frame.
  Vec3 axis = up;
  /// Where the joint is, in the base's frame. Only a distance joint needs it to be given.
  Vec3 base_anchor{};

  /// If true, the coordinate stays between `low` and `high`.
  bool limited = false;
  /// The coordinate's lower limit.
  float low = 0;
  /// The coordinate's upper limit.
  float high = 0;
  /// The greatest angle by which a ball joint's axis may tilt.
  float swing = pi;

  /// The speed at which the motor drives the coordinate, in radians or metres a second.
  float motor_speed = 0;
  /// The motor's greatest force or torque. At 0 there is no motor, and with no speed it acts as
  /// friction.
  float motor_force = 0;

  /// If true, the body and the base still collide with each other.
  bool collide = false;

  /// True once the joint's first step has run. That step takes the bodies as they stand as the
  /// joint's zero, and notes it in `base_anchor`, `rest_rotation` and `rest_length`. Clear this to
  /// take a new zero.
  bool attached = false;
  /// The body's rotation in the base's frame when the joint was attached.
  Quat rest_rotation{};
  /// The distance between the anchors when the joint was attached.
  float rest_length = 0;
};
ORRERY_COMPONENT(Joint, enableable, field(kind), field(body), field(base), field(anchor),
                 field(axis), field(base_anchor), field(limited), field(low), field(high),
                 field(swing, minimum(0)), field(motor_speed), field(motor_force, minimum(0)),
                 field(collide), field(attached), field(rest_rotation), field(rest_length));

}  // namespace orrery::physics
