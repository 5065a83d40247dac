// Making, comparing and blending rotations. As in math.hpp, the results are the same on every
// processor. An entity faces along its own +Z, as in glTF and Unity.
//
// Each angle, and each rotation that is returned, is within 2e-6 radians of the true one. A Quat
// and its negative are the same rotation, and every turn between two goes the shorter way.
#pragma once

#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/elementary.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery {

/// Returns the rotation that undoes `q`, exactly.
constexpr Quat inverse(const Quat& q) { return {-q.x, -q.y, -q.z, q.w}; }

/// Returns `q` scaled to length 1, or the fallback if `q` is zero, infinite or NaN.
inline Quat normalize_or(const Quat& q, const Quat& fallback = {}) {
  const detail::Double3 axis{q.x, q.y, q.z};
  const double size = __builtin_sqrt(axis.dot(axis) + (double{q.w} * q.w));
  const double scale = 1 / (size + detail::tiny_double);
  const Vec3 scaled = (axis * scale).rounded();
  return detail::choose(detail::is_positive_and_finite(size),
                        Quat{scaled.x, scaled.y, scaled.z, detail::to_float(q.w * scale)},
                        fallback);
}

/// A rotation as a right-handed turn about an axis, which is the result of to_axis_angle().
struct AxisAngle {
  Vec3 axis;          ///< The axis, with length 1.
  float radians = 0;  ///< The angle of the turn.
};

/// Undoes axis_angle(), with an angle in [0, pi]. If there is no turn, the axis is up.
inline AxisAngle to_axis_angle(const Quat& q) {
  const Vec3 axis = Vec3{q.x, q.y, q.z} * detail::choose(q.w < 0, -1.F, 1.F);
  const float sin = detail::to_float(detail::widened(axis).length());
  return {normalize_or(axis, up), 2 * arc_tangent(sin, detail::absolute(q.w))};
}

/// Returns the angle of the turn from one rotation to the other, in [0, pi].
inline float angle_between(const Quat& a, const Quat& b) {
  return to_axis_angle(inverse(a) * b).radians;
}

/// Returns the smallest turn that takes one direction to the other, or no turn if either is zero.
/// Between opposite directions, it turns about the axis that is nearest to up, or about X if they
/// are vertical.
inline Quat from_to_rotation(const Vec3& from, const Vec3& to) {
  const Vec3 axis = detail::direction_or(detail::widened(from).cross(detail::widened(to)),
                                         detail::direction_across(from, up));
  return axis_angle(axis, angle_between(from, to));
}

/// Returns the rotation that turns +Z to `direction`, and +Y as near to `upwards` as it can. If
/// those two are parallel, +X goes to `perpendicular(direction)`, so looking straight up or down is
/// a plain pitch. A zero direction gives no turn.
inline Quat look_rotation(const Vec3& direction, const Vec3& upwards = up) {
  const Vec3 z = normalize_or(direction, {0, 0, 1});
  const Vec3 x = detail::direction_or(detail::widened(upwards).cross(detail::widened(direction)),
                                      perpendicular(direction));
  const Vec3 y = cross(z, x);
  // Each of these is the answer times one of its own parts, so the longest is the most accurate.
  const Quat by_x{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
  const Quat by_y{by_x.y, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
  const Quat by_z{by_x.z, by_y.z, 1 - x.x - y.y + z.z, x.y - y.x};
  const Quat by_w{by_x.w, by_y.w, by_z.w, 1 + x.x + y.y + z.z};
  return normalize(detail::choose(z.z < 0, detail::choose(by_x.x > by_y.y, by_x, by_y),
                                  detail::choose(by_z.z > by_w.w, by_z, by_w)));
}

/// Blends two rotations at a steady rate, from `from` at t = 0 to `to` at t = 1. Outside that range
/// it keeps turning, and the error grows with t. The result has length 1, so it can be fed back in
/// any number of times.
inline Quat slerp(const Quat& from, const Quat& to, float t) {
  const AxisAngle turn = to_axis_angle(inverse(from) * to);
  return normalize_or(from * axis_angle(turn.axis, turn.radians * t));
}

/// Turns `from` towards `to` by at most `radians`, and returns exactly `to` once that is within
/// reach. A negative angle counts as 0.
inline Quat rotate_towards(const Quat& from, const Quat& to, float radians) {
  const AxisAngle turn = to_axis_angle(inverse(from) * to);
  const float step = detail::greater_of(radians, 0.F);
  return detail::choose(step >= turn.radians, to, normalize_or(from * axis_angle(turn.axis, step)));
}

}  // namespace orrery
