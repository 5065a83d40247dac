// A vector in a plane, such as a stick's tilt or a place on the ground. Each function gives what
// its namesake in math.hpp or vectors.hpp gives for a Vec3 in that plane, with the same error.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery {

struct Vec2 {
  float x = 0;
  float y = 0;

  constexpr bool operator==(const Vec2&) const = default;
};
ORRERY_STRUCT(Vec2, field(x), field(y));

/// To the ground plane and back: a Vec2's y is a Vec3's z.
constexpr Vec2 to_xz(const Vec3& v) { return {v.x, v.z}; }
constexpr Vec3 from_xz(const Vec2& v, float height = 0) { return {v.x, height, v.y}; }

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

constexpr float dot(const Vec2& a, const Vec2& b) { return (a.x * b.x) + (a.y * b.y); }
/// Positive if the turn from `a` to `b` goes the way of x to y.
constexpr float cross(const Vec2& a, const Vec2& b) { return (a.x * b.y) - (a.y * b.x); }
constexpr float length_squared(const Vec2& v) { return dot(v, v); }
inline float length(const Vec2& v) { return square_root(dot(v, v)); }
constexpr float distance_squared(const Vec2& a, const Vec2& b) { return length_squared(b - a); }
inline float distance(const Vec2& a, const Vec2& b) { return length(b - a); }
/// The vector must not be zero.
inline Vec2 normalize(const Vec2& v) { return v / length(v); }

/// `v` after a quarter turn from x to y. Unlike a Vec3's, it keeps its length, and is exact.
constexpr Vec2 perpendicular(const Vec2& v) { return {-v.y, v.x}; }

/// Turns from x to y, within 4e-7 of the length. On the ground, that is a negative turn about up.
constexpr Vec2 rotate(const Vec2& v, float radians) {
  const SinCos turn = sin_cos(radians);
  return v * turn.cos + perpendicular(v) * turn.sin;
}

inline Vec2 normalize_or(const Vec2& v, const Vec2& fallback = {}) {
  return to_xz(normalize_or(from_xz(v), from_xz(fallback)));
}
inline float angle_between(const Vec2& a, const Vec2& b) {
  return angle_between(from_xz(a), from_xz(b));
}
constexpr Vec2 project(const Vec2& v, const Vec2& onto) {
  return to_xz(project(from_xz(v), from_xz(onto)));
}
constexpr Vec2 reflect(const Vec2& v, const Vec2& normal) {
  return to_xz(reflect(from_xz(v), from_xz(normal)));
}
constexpr Vec2 interpolate(const Vec2& from, const Vec2& to, float t) {
  return {interpolate(from.x, to.x, t), interpolate(from.y, to.y, t)};
}
inline Vec2 move_towards(const Vec2& from, const Vec2& to, float step) {
  return to_xz(move_towards(from_xz(from), from_xz(to), step));
}
inline Vec2 clamp_length(const Vec2& v, float longest) {
  return to_xz(clamp_length(from_xz(v), longest));
}

}  // namespace orrery
