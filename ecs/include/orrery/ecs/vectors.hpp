// Distances, directions and interpolation for Vec3. As in math.hpp, the results are the same on
// every processor. The functions take vectors of any length: a tiny one does not underflow, and a
// zero one gives a finite result.
//
// Unless a comment says otherwise, the error is under 1e-7 of the longest vector given or returned.
#pragma once

#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/elementary.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {

/// Returns the square of the distance, with a relative error under 4e-7 for distances from 1e-18 to
/// 1e19.
constexpr float distance_squared(const Vec3& a, const Vec3& b) { return length_squared(b - a); }
/// Returns the distance between two points, with a relative error under 3e-7 for distances from
/// 1e-18 to 1e19.
inline float distance(const Vec3& a, const Vec3& b) { return length(b - a); }

/// Returns `v` scaled to length 1, within 1e-7, or the fallback if `v` is zero, infinite or NaN.
inline Vec3 normalize_or(const Vec3& v, const Vec3& fallback = {}) {
  return detail::direction_or(detail::widened(v), fallback);
}

/// Returns a vector of length 1 at right angles to `v`, within 1e-7. The result changes smoothly
/// near each axis, and is +X for a zero vector.
inline Vec3 perpendicular(const Vec3& v) {
  const detail::Double3 wide = detail::widened(v);
  const bool near_x = 3 * wide.x * wide.x > 2 * wide.dot(wide);
  return detail::direction_across(v, detail::choose(near_x, Vec3{0, 0, 1}, Vec3{1, 0, 0}));
}

/// Returns the angle between two vectors, in [0, pi], or 0 if either is zero. It is within 3e-7
/// radians, even for nearly parallel vectors.
inline float angle_between(const Vec3& a, const Vec3& b) {
  const double sin = detail::widened(a).cross(detail::widened(b)).length();
  const double cos = detail::widened(a).dot(detail::widened(b));
  const double scale = 1 / (sin + detail::absolute(cos) + detail::tiny_double);
  // Adding zero takes the sign off -0, whose angle would be pi.
  return arc_tangent(detail::to_float(sin * scale), detail::to_float(cos * scale) + 0);
}

/// Returns the part of `v` that lies along `onto`, or zero if `onto` is zero.
constexpr Vec3 project(const Vec3& v, const Vec3& onto) {
  const detail::Double3 axis = detail::widened(onto);
  return (axis * (axis.dot(detail::widened(v)) / (axis.dot(axis) + detail::tiny_double))).rounded();
}

/// Returns `v` after it bounces off a surface with this normal. A zero normal leaves it as it is.
constexpr Vec3 reflect(const Vec3& v, const Vec3& normal) {
  const detail::Double3 axis = detail::widened(normal);
  const double along = axis.dot(detail::widened(v)) / (axis.dot(axis) + detail::tiny_double);
  return (detail::widened(v) - axis * (2 * along)).rounded();
}

/// Blends two numbers linearly (lerp), from exactly `from` at t = 0 to exactly `to` at t = 1.
/// Outside that range it goes on along the same line.
constexpr float interpolate(float from, float to, float t) {
  return detail::to_float((from * (1 - double{t})) + (to * double{t}));
}
/// Blends two points linearly, from exactly `from` at t = 0 to exactly `to` at t = 1.
constexpr Vec3 interpolate(const Vec3& from, const Vec3& to, float t) {
  return {interpolate(from.x, to.x, t), interpolate(from.y, to.y, t), interpolate(from.z, to.z, t)};
}

/// Moves `from` towards `to` by at most `step`, and returns exactly `to` once that is within reach.
/// A negative step counts as 0.
constexpr float move_towards(float from, float to, float step) {
  const float reach = detail::greater_of(step, 0.F);
  return clamped(to, from - reach, from + reach);
}
/// Moves a point straight towards `to` by at most `step`, and returns exactly `to` once that is
/// within reach. A negative step counts as 0.
inline Vec3 move_towards(const Vec3& from, const Vec3& to, float step) {
  const detail::Double3 way = detail::widened(to) - detail::widened(from);
  const double share = detail::greater_of(step, 0.F) / (way.length() + detail::tiny_double);
  return detail::choose(share >= 1, to, (detail::widened(from) + way * share).rounded());
}

/// Returns `v`, shortened to `longest` if it is longer. A negative length counts as 0.
inline Vec3 clamp_length(const Vec3& v, float longest) { return move_towards({}, v, longest); }

}  // namespace orrery
