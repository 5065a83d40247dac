// The matrices, poses and box operations that the rest of physics is written in. Unlike those of
// <orrery/ecs/shapes.hpp>, they assume finite numbers and boxes that are not empty.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/shapes.hpp>

namespace orrery::physics::detail {

namespace core = orrery::detail;

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr double double_infinity = std::numeric_limits<double>::infinity();

constexpr Vec3 splat(float value) { return {value, value, value}; }
constexpr Vec3 times(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
constexpr Vec3 over(const Vec3& a, const Vec3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
constexpr Vec3 lower(const Vec3& a, const Vec3& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
constexpr Vec3 higher(const Vec3& a, const Vec3& b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}
inline Vec3 magnitudes(const Vec3& v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }
constexpr float largest(const Vec3& v) { return std::max({v.x, v.y, v.z}); }
constexpr float smallest(const Vec3& v) { return std::min({v.x, v.y, v.z}); }
/// False for a NaN.
inline bool within(const Vec3& v, float bound) {
  return std::abs(v.x) <= bound && std::abs(v.y) <= bound && std::abs(v.z) <= bound;
}
constexpr Vec3 vector_part(const Quat& q) { return {q.x, q.y, q.z}; }

/// By columns.
struct Mat3 {
  Vec3 x{1, 0, 0};
  Vec3 y{0, 1, 0};
  Vec3 z{0, 0, 1};

  constexpr Vec3 operator*(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
  constexpr Mat3 operator*(const Mat3& m) const { return {*this * m.x, *this * m.y, *this * m.z}; }
  constexpr Mat3 operator*(float k) const { return {x * k, y * k, z * k}; }
  constexpr Mat3 operator+(const Mat3& m) const { return {x + m.x, y + m.y, z + m.z}; }
  [[nodiscard]] constexpr Vec3 transposed_times(const Vec3& v) const {
    return {dot(x, v), dot(y, v), dot(z, v)};
  }
  [[nodiscard]] constexpr Mat3 transposed() const {
    return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
  }
};

constexpr Mat3 diagonal(const Vec3& v) { return {{v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}}; }
constexpr Mat3 outer(const Vec3& a, const Vec3& b) { return {a * b.x, a * b.y, a * b.z}; }

constexpr Mat3 matrix_of(const Quat& q) {
  const Vec3 twice = vector_part(q) * 2;
  return {{1 - (twice.y * q.y) - (twice.z * q.z), (twice.x * q.y) + (twice.z * q.w),
           (twice.x * q.z) - (twice.y * q.w)},
          {(twice.x * q.y) - (twice.z * q.w), 1 - (twice.x * q.x) - (twice.z * q.z),
           (twice.y * q.z) + (twice.x * q.w)},
          {(twice.x * q.z) + (twice.y * q.w), (twice.y * q.z) - (twice.x * q.w),
           1 - (twice.x * q.x) - (twice.y * q.y)}};
}

/// `q`, turned further about `turn` by as many radians as that is long.
inline Quat turned(const Quat& q, const Vec3& turn) {
  const float angle = length(turn);
  return angle > 0 ? normalize(axis_angle(turn / angle, angle) * q) : q;
}

struct Pose {
  Vec3 position{};
  Quat rotation{};

  constexpr Vec3 operator*(const Vec3& local) const { return position + rotation * local; }
  constexpr Pose operator*(const Pose& local) const {
    return {*this * local.position, rotation * local.rotation};
  }
  [[nodiscard]] constexpr Vec3 to_local(const Vec3& point) const {
    return inverse(rotation) * (point - position);
  }
};

constexpr Aabb joined(const Aabb& a, const Aabb& b) {
  return {lower(a.low, b.low), higher(a.high, b.high)};
}
constexpr Aabb joined(const Aabb& box, const Vec3& point) { return joined(box, {point, point}); }
constexpr Aabb grown(const Aabb& box, float margin) {
  return {box.low - splat(margin), box.high + splat(margin)};
}
constexpr Aabb shifted(const Aabb& box, const Vec3& by) { return {box.low + by, box.high + by}; }
constexpr Aabb swept(const Aabb& box, const Vec3& motion) {
  return joined(box, shifted(box, motion));
}
constexpr bool touches(const Aabb& a, const Aabb& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.z <= b.high.z && b.low.z <= a.high.z &&
         a.low.y <= b.high.y && b.low.y <= a.high.y;
}
constexpr Vec3 half_sides(const Aabb& box) { return (box.high - box.low) / 2; }

/// The box around one that has been through a linear map and then moved.
inline Aabb transformed(const Aabb& box, const Mat3& map, const Vec3& by) {
  const Vec3 half = Mat3{magnitudes(map.x), magnitudes(map.y), magnitudes(map.z)} * half_sides(box);
  const Vec3 centre = (map * box.centre()) + by;
  return {centre - half, centre + half};
}

}  // namespace orrery::physics::detail
