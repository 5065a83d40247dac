// Vectors and rotations in long double, to check the math headers against, and inputs for them.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <orrery/ecs/math.hpp>
#include <orrery/ecs/random.hpp>

namespace orrery::test::maths {

using Real = long double;

inline constexpr float infinite = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float largest = std::numeric_limits<float>::max();
inline constexpr float smallest = std::numeric_limits<float>::denorm_min();

inline constexpr Vec3 along_x{1, 0, 0};
inline constexpr Vec3 along_z{0, 0, 1};

struct Exact {
  Real x = 0;
  Real y = 0;
  Real z = 0;

  Exact operator+(const Exact& v) const { return {x + v.x, y + v.y, z + v.z}; }
  Exact operator-(const Exact& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Exact operator*(Real k) const { return {x * k, y * k, z * k}; }

  [[nodiscard]] Real dot(const Exact& v) const { return (x * v.x) + (y * v.y) + (z * v.z); }
  [[nodiscard]] Exact cross(const Exact& v) const {
    return {(y * v.z) - (z * v.y), (z * v.x) - (x * v.z), (x * v.y) - (y * v.x)};
  }
  [[nodiscard]] Real length() const { return std::sqrt(dot(*this)); }
  [[nodiscard]] Exact unit() const { return *this * (1 / length()); }
  [[nodiscard]] Real angle_to(const Exact& v) const {
    return std::atan2(cross(v).length(), dot(v));
  }
};

inline Exact exact(const Vec3& v) { return {v.x, v.y, v.z}; }

inline Real miss(const Vec3& found, const Exact& expected) {
  return (exact(found) - expected).length();
}

/// Any bits at all.
inline float any_float(Random& random) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(random.bits()));
}

inline Vec3 any_vector(Random& random, float reach = 1) {
  return Vec3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * reach;
}

/// A power of two from 2^-most to 2^most.
inline float any_scale(Random& random, int most) {
  return std::ldexp(1.F,
                    static_cast<int>(random.below((2 * static_cast<unsigned>(most)) + 1)) - most);
}

/// The same as `v`, or from a rounding error to a radian away from it.
inline Vec3 any_vector_near(Random& random, const Vec3& v) {
  const float reach = any_scale(random, 14) * 0x1p-14F;
  return v + any_vector(random, reach * length(v));
}

inline Quat any_rotation(Random& random) {
  const Vec3 axis = any_vector(random);
  return normalize(Quat{axis.x, axis.y, axis.z, random.uniform(-1, 1)});
}

/// NaN, and both signs of each value at which some function changes its rule.
inline std::vector<float> special_floats() {
  std::vector values{not_a_number};
  for (const float value :
       {0.F,           smallest, 0x1p-126F,      0.5F,    0x1.fffffep-1F, 1.F,
        0x1.000002p0F, 2.F,      2.5F,           3.F,     88.7F,          88.8F,
        103.F,         105.F,    0x1.fffffep22F, 0x1p23F, 0x1.000002p23F, 0x1.fffffep23F,
        0x1p24F,       largest,  infinite}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

}  // namespace orrery::test::maths
