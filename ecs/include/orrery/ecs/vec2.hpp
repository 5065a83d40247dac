// A vector in a plane, such as a stick's tilt or a place on the ground. Each function gives what
// its namesake in math.hpp or vectors.hpp gives for a Vec3 in that plane, with the same error.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery {

/// A point or a direction in a plane, which is zero by default. It can be a component's field.
struct Vec2 {
  float x = 0;  ///< The first coordinate, which is x on the ground.
  float y = 0;  ///< The second coordinate, which is z on the ground.

  /// Compares the coordinates exactly, with no tolerance.
  constexpr bool operator==(const Vec2&) const = default;
};
ORRERY_STRUCT(Vec2, field(x), field(y));

/// Returns a Vec3's place on the ground: its z becomes the Vec2's y.
constexpr Vec2 to_xz(const Vec3& v) { return {v.x, v.z}; }
/// Returns the Vec3 at `height` above a place on the ground: the Vec2's y becomes its z.
constexpr Vec3 from_xz(const Vec2& v, float height = 0) { return {v.x, height, v.y}; }

/// @{
/// Does arithmetic on each coordinate of a Vec2 separately.
constexpr Vec2 operator-(const Vec2& v) { return {-v.x, -v.y}; }
constexpr Vec2 operator+(const Vec2& a, const Vec2& b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(const Vec2& a, const Vec2& b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(const Vec2& v, float k) { return {v.x * k, v.y * k}; }
constexpr Vec2 operator*(float k, const Vec2& v) { return v * k; }
constexpr Vec2 operator/(const Vec2& v, float k) { return {v.x / k, v.y / k}; }
constexpr Vec2& operator+=(Vec2& a, const Vec2& b) { return a = a + b; }
constexpr Vec2& operator-=(Vec2& a, const Vec2& b) { return a = a - b; }
constexpr Vec2& operator*=(Vec2& v, float k) { return v = v * k; }
constexpr Vec2& operator/=(Vec2& v, float k) { return v = v / k; }
/// @}

/// Returns the dot product, which is 0 for vectors at right angles.
constexpr float dot(const Vec2& a, const Vec2& b) { return (a.x * b.x) + (a.y * b.y); }
/// Returns the signed area that two vectors span. It is positive if the turn from `a` to `b` goes
/// the same way as from x to y.
constexpr float cross(const Vec2& a, const Vec2& b) { return (a.x * b.y) - (a.y * b.x); }
/// Returns `dot(v, v)`, which is cheaper than length() for comparing lengths.
constexpr float length_squared(const Vec2& v) { return dot(v, v); }
/// Returns the Euclidean length.
inline float length(const Vec2& v) { return square_root(dot(v, v)); }
/// Returns the square of the distance, which is cheaper than distance() for comparisons.
constexpr float distance_squared(const Vec2& a, const Vec2& b) { return length_squared(b - a); }
/// Returns the straight-line distance between two points.
inline float distance(const Vec2& a, const Vec2& b) { return length(b - a); }
/// Returns the vector of length 1 in the same direction. `v` must not be zero: see normalize_or().
inline Vec2 normalize(const Vec2& v) { return v / length(v); }

/// Returns `v` after a quarter turn from x to y. Unlike the Vec3 version, it keeps the length, and
/// is exact.
constexpr Vec2 perpendicular(const Vec2& v) { return {-v.y, v.x}; }

/// Returns `v` turned from x towards y, within 4e-7 of its length. On the ground, that is a
/// negative turn about up.
constexpr Vec2 rotate(const Vec2& v, float radians) {
  const SinCos turn = sin_cos(radians);
  return v * turn.cos + perpendicular(v) * turn.sin;
}

/// Returns `v` scaled to length 1, or the fallback if `v` is zero, infinite or NaN.
inline Vec2 normalize_or(const Vec2& v, const Vec2& fallback = {}) {
  return to_xz(normalize_or(from_xz(v), from_xz(fallback)));
}
/// Returns the angle between two vectors, in [0, pi]. It is 0 if either is zero.
inline float angle_between(const Vec2& a, const Vec2& b) {
  return angle_between(from_xz(a), from_xz(b));
}
/// Returns the part of `v` that lies along `onto`, or zero if `onto` is zero.
constexpr Vec2 project(const Vec2& v, const Vec2& onto) {
  return to_xz(project(from_xz(v), from_xz(onto)));
}
/// Returns `v` after it bounces off a line with this normal. A zero normal leaves it as it is.
constexpr Vec2 reflect(const Vec2& v, const Vec2& normal) {
  return to_xz(reflect(from_xz(v), from_xz(normal)));
}
/// Blends two points linearly, from exactly `from` at t = 0 to exactly `to` at t = 1.
constexpr Vec2 interpolate(const Vec2& from, const Vec2& to, float t) {
  return {interpolate(from.x, to.x, t), interpolate(from.y, to.y, t)};
}
/// Moves `from` towards `to` by at most `step`, and returns exactly `to` once that is within reach.
inline Vec2 move_towards(const Vec2& from, const Vec2& to, float step) {
  return to_xz(move_towards(from_xz(from), from_xz(to), step));
}
/// Returns `v`, shortened to `longest` if it is longer. A negative length counts as 0.
inline Vec2 clamp_length(const Vec2& v, float longest) {
  return to_xz(clamp_length(from_xz(v), longest));
}

}  // namespace orrery
