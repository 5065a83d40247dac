// Floats side by side, as the compiler's own vector types. Each lane is computed exactly as a
// single float would be, so the width changes no bit.
#pragma once

#include <bit>
#include <cstddef>

#include <orrery/ecs/math.hpp>

namespace orrery::physics::detail {

using Float4 [[gnu::vector_size(16)]] = float;
using Float8 [[gnu::vector_size(32)]] = float;

template <class Lanes>
inline constexpr std::size_t width_of = sizeof(Lanes) / sizeof(float);

template <class Lanes>
Lanes lesser(Lanes a, Lanes b) {
  return a < b ? a : b;
}
template <class Lanes>
Lanes greater(Lanes a, Lanes b) {
  return a > b ? a : b;
}

template <class Lanes>
Lanes square_roots(Lanes squares) {
  for (std::size_t lane = 0; lane < width_of<Lanes>; ++lane) {
    squares[lane] = __builtin_sqrtf(squares[lane]);
  }
  return squares;
}

/// A bit for each lane in which a comparison of Float4s held.
template <class Truths>
unsigned bits_of(Truths truths) {
#ifdef __SSE__
  return static_cast<unsigned>(__builtin_ia32_movmskps(std::bit_cast<Float4>(truths)));
#else
  return static_cast<unsigned>((truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) |
                               (truths[3] & 8));
#endif
}

/// A Vec3 in each lane.
template <class Lanes>
struct WideVec3 {
  Lanes x;
  Lanes y;
  Lanes z;

  WideVec3 operator+(const WideVec3& v) const { return {x + v.x, y + v.y, z + v.z}; }
  WideVec3 operator-(const WideVec3& v) const { return {x - v.x, y - v.y, z - v.z}; }
  WideVec3 operator*(const Lanes& k) const { return {x * k, y * k, z * k}; }
  WideVec3 operator*(const WideVec3& v) const { return {x * v.x, y * v.y, z * v.z}; }
  /// With another of its kind, or with one Vec3 for all lanes.
  template <class Other>
  [[nodiscard]] Lanes dot(const Other& v) const {
    return (x * v.x) + (y * v.y) + (z * v.z);
  }
  [[nodiscard]] WideVec3 cross(const WideVec3& v) const {
    return {(y * v.z) - (z * v.y), (z * v.x) - (x * v.z), (x * v.y) - (y * v.x)};
  }

  [[nodiscard]] Vec3 get(std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }
  void set(std::size_t lane, const Vec3& v) {
    x[lane] = v.x;
    y[lane] = v.y;
    z[lane] = v.z;
  }
};

}  // namespace orrery::physics::detail
