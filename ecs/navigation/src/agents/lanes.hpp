// Four numbers side by side, as the compiler's own vector types. Each lane is computed exactly as a
// single number would be.
#pragma once

#include <cstdint>
#include <cstring>

namespace orrery::navigation::detail {

using Float4 [[gnu::vector_size(16)]] = float;
using Int4 [[gnu::vector_size(16)]] = std::int32_t;

template <class Lanes, class Number>
Lanes load_lanes(const Number* first) {
  Lanes lanes;
  std::memcpy(&lanes, first, sizeof lanes);
  return lanes;
}

/// What is negative counts as 0.
inline Float4 square_roots(Float4 squares) {
  squares = squares > 0 ? squares : Float4{};
  for (int lane = 0; lane < 4; ++lane) {
    squares[lane] = __builtin_sqrtf(squares[lane]);
  }
  return squares;
}

/// A Vec2 in each lane.
struct Vec2x4 {
  Float4 x;
  Float4 y;

  Vec2x4 operator+(const Vec2x4& v) const { return {x + v.x, y + v.y}; }
  Vec2x4 operator-(const Vec2x4& v) const { return {x - v.x, y - v.y}; }
  Vec2x4 operator*(Float4 k) const { return {x * k, y * k}; }
  [[nodiscard]] Float4 dot(const Vec2x4& v) const { return (x * v.x) + (y * v.y); }
  [[nodiscard]] Float4 cross(const Vec2x4& v) const { return (x * v.y) - (y * v.x); }
  [[nodiscard]] Vec2x4 perpendicular() const { return {-y, x}; }
  /// `other` in the lanes where the condition holds.
  [[nodiscard]] Vec2x4 unless(Int4 condition, const Vec2x4& other) const {
    return {condition ? other.x : x, condition ? other.y : y};
  }
};

}  // namespace orrery::navigation::detail
