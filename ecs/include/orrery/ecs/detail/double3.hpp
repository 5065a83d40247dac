// A Vec3 in double precision, for intermediate results. A product of two floats is exact in it, and
// a product of six neither overflows nor underflows, so tiny and huge vectors need no special case.
#pragma once

#include <limits>

#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::detail {

struct Double3 {
  double x = 0;
  double y = 0;
  double z = 0;

  constexpr Double3 operator+(const Double3& v) const { return {x + v.x, y + v.y, z + v.z}; }
  constexpr Double3 operator-(const Double3& v) const { return {x - v.x, y - v.y, z - v.z}; }
  constexpr Double3 operator*(double k) const { return {x * k, y * k, z * k}; }

  [[nodiscard]] constexpr double dot(const Double3& v) const {
    return (x * v.x) + (y * v.y) + (z * v.z);
  }
  [[nodiscard]] constexpr Double3 cross(const Double3& v) const {
    return {(y * v.z) - (z * v.y), (z * v.x) - (x * v.z), (x * v.y) - (y * v.x)};
  }
  [[nodiscard]] double length() const { return __builtin_sqrt(dot(*this)); }

  [[nodiscard]] constexpr Vec3 rounded() const { return {to_float(x), to_float(y), to_float(z)}; }
};

constexpr Double3 widened(const Vec3& v) { return {v.x, v.y, v.z}; }

constexpr bool is_finite_double(double x) {
  return absolute(x) < std::numeric_limits<double>::infinity();
}
constexpr bool is_positive_and_finite(double x) { return all_hold(x > 0, is_finite_double(x)); }

inline Vec3 direction_or(const Double3& v, const Vec3& fallback) {
  const double length = v.length();
  return choose(is_positive_and_finite(length), (v * (1 / (length + tiny_double))).rounded(),
                fallback);
}

/// Of the directions at right angles to `v`, the one nearest to `axis`. It is +X if `v` is zero or
/// lies along the axis.
inline Vec3 direction_across(const Vec3& v, const Vec3& axis) {
  return direction_or(widened(v).cross(widened(axis).cross(widened(v))), {1, 0, 0});
}

}  // namespace orrery::detail
