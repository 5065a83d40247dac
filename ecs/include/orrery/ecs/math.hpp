// Math that gives the same bits on every processor and at every vector width. It uses only the
// operations that IEEE 754 defines exactly (+, -, *, / and square root), and has no branch that
// would stop a loop from being vectorised. Y is up, and rotations are right-handed.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Half a turn in radians, as the nearest float.
inline constexpr float pi = std::numbers::pi_v<float>;

/// Converts an angle from degrees to radians, which all of Orrery's functions take.
constexpr float to_radians(float degrees) { return degrees * (pi / 180); }

/// Returns the correctly rounded square root, or NaN for a negative x. It spares a file the cost of
/// including `<cmath>`.
inline float square_root(float x) { return __builtin_sqrtf(x); }

/// Returns the angle in [0, 2 pi) that has the same direction. Use it on an angle that keeps
/// growing, which would lose its precision.
inline float wrap_angle(float radians) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto wrapped = static_cast<float>(radians - (turn * __builtin_floor(radians / turn)));
  return wrapped >= 0 && wrapped < 2 * pi ? wrapped : 0;
}

/// The result of sin_cos().
struct SinCos {
  float sin;  ///< The sine of the angle.
  float cos;  ///< The cosine of the angle.
};

/// Returns an angle's sine and cosine, within 2e-7 for angles up to 8000 radians either way. Keep
/// angles wrapped.
constexpr SinCos sin_cos(float radians) {
  // Adding 1.5 * 2^23 rounds to a whole number of quarter turns, and leaves it in the low bits.
  constexpr float rounder = 0x1.8p23F;
  const float shifted = (radians * (2 / pi)) + rounder;
  const auto quadrant = std::bit_cast<std::uint32_t>(shifted);
  const float quarters = shifted - rounder;
  // pi / 2 in three parts, the first two short enough that their products are exact.
  const float x =
      radians - (quarters * 0x1.92p0F) - (quarters * 0x1.fb4p-12F) - (quarters * 0x1.4442d2p-24F);
  const float xx = x * x;
  const float sin =
      x + (x * xx * (-1.F / 6 + xx * (1.F / 120 + xx * (-1.F / 5040 + xx * (1.F / 362880)))));
  const float cos =
      1 + (xx * (-1.F / 2 + xx * (1.F / 24 + xx * (-1.F / 720 + xx * (1.F / 40320)))));

  const auto sin_bits = std::bit_cast<std::uint32_t>(sin);
  const auto cos_bits = std::bit_cast<std::uint32_t>(cos);
  const std::uint32_t swap = (sin_bits ^ cos_bits) & (0U - (quadrant & 1U));
  return {std::bit_cast<float>(sin_bits ^ swap ^ ((quadrant & 2U) << 30)),
          std::bit_cast<float>(cos_bits ^ swap ^ (((quadrant + 1) & 2U) << 30))};
}

/// A point or a direction in space, which is zero by default. It can be a component's field.
struct Vec3 {
  float x = 0;  ///< The first horizontal coordinate.
  float y = 0;  ///< The height.
  float z = 0;  ///< The second horizontal coordinate.

  /// Compares the coordinates exactly, with no tolerance.
  constexpr bool operator==(const Vec3&) const = default;
};
ORRERY_STRUCT(Vec3, field(x), field(y), field(z));

/// The direction +Y, with length 1.
inline constexpr Vec3 up{0, 1, 0};

/// @{
/// Does arithmetic on each coordinate of a Vec3 separately.
constexpr Vec3 operator-(const Vec3& v) { return {-v.x, -v.y, -v.z}; }
constexpr Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(const Vec3& v, float k) { return {v.x * k, v.y * k, v.z * k}; }
constexpr Vec3 operator*(float k, const Vec3& v) { return v * k; }
constexpr Vec3 operator/(const Vec3& v, float k) { return {v.x / k, v.y / k, v.z / k}; }
constexpr Vec3& operator+=(Vec3& a, const Vec3& b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, const Vec3& b) { return a = a - b; }
constexpr Vec3& operator*=(Vec3& v, float k) { return v = v * k; }
constexpr Vec3& operator/=(Vec3& v, float k) { return v = v / k; }
/// @}

/// Returns the dot product, which is 0 for vectors at right angles.
constexpr float dot(const Vec3& a, const Vec3& b) {
  return (a.x * b.x) + (a.y * b.y) + (a.z * b.z);
}
/// Returns the right-handed cross product: that of +X and +Y is +Z.
constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}
/// Returns `dot(v, v)`, which is cheaper than length() for comparing lengths.
constexpr float length_squared(const Vec3& v) { return dot(v, v); }
/// Returns the Euclidean length.
inline float length(const Vec3& v) { return square_root(dot(v, v)); }
/// Returns the vector of length 1 in the same direction. `v` must not be zero: see normalize_or().
inline Vec3 normalize(const Vec3& v) { return v / length(v); }

/// A rotation, as a quaternion of length 1. The default is no rotation.
struct Quat {
  float x = 0;  ///< The axis's x, times the sine of half the angle.
  float y = 0;  ///< The axis's y, times the sine of half the angle.
  float z = 0;  ///< The axis's z, times the sine of half the angle.
  float w = 1;  ///< The cosine of half the angle.

  /// Compares the four numbers exactly, so a Quat differs from its negative, which is the same
  /// rotation.
  constexpr bool operator==(const Quat&) const = default;
};
ORRERY_STRUCT(Quat, field(x), field(y), field(z), field(w));

/// Returns the right-handed rotation by an angle about an axis, which must have length 1.
constexpr Quat axis_angle(const Vec3& axis, float radians) {
  const SinCos half = sin_cos(radians / 2);
  return {axis.x * half.sin, axis.y * half.sin, axis.z * half.sin, half.cos};
}

/// Combines two rotations: the result turns first by `b`, and then by `a`.
constexpr Quat operator*(const Quat& a, const Quat& b) {
  return {(a.w * b.x) + (a.x * b.w) + (a.y * b.z) - (a.z * b.y),
          (a.w * b.y) + (a.y * b.w) + (a.z * b.x) - (a.x * b.z),
          (a.w * b.z) + (a.z * b.w) + (a.x * b.y) - (a.y * b.x),
          (a.w * b.w) - (a.x * b.x) - (a.y * b.y) - (a.z * b.z)};
}

/// Returns the vector turned by the rotation.
constexpr Vec3 operator*(const Quat& q, const Vec3& v) {
  const Vec3 axis{q.x, q.y, q.z};
  const Vec3 twice = cross(axis, v) * 2;
  return v + twice * q.w + cross(axis, twice);
}

/// Scales a Quat to length 1, which takes out the drift that repeated products give.
inline Quat normalize(const Quat& q) {
  const float k = 1 / square_root((q.x * q.x) + (q.y * q.y) + (q.z * q.z) + (q.w * q.w));
  return {q.x * k, q.y * k, q.z * k, q.w * k};
}

}  // namespace orrery
