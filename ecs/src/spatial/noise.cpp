#include <bit>
#include <cmath>

#include <orrery/ecs/detail/mix.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/noise.hpp>

namespace orrery {
namespace {

// The height at (dx, dy) of a plane through a lattice point, which slopes in a hashed direction.
float slope(float x, float y, float dx, float dy) {
  // Adding 0 turns -0 into 0, which is the same point.
  const std::uint64_t hash =
      detail::combine(std::bit_cast<std::uint32_t>(x + 0.F), std::bit_cast<std::uint32_t>(y + 0.F));
  const SinCos direction = sin_cos(static_cast<float>(hash >> 48) * (2 * pi / 65536));
  return (direction.cos * dx) + (direction.sin * dy);
}

// From a to b, with no jump in slope or curvature at either end.
float ease(float a, float b, float t) {
  return a + ((b - a) * (t * t * t * (10 + (t * ((6 * t) - 15)))));
}

}  // namespace

float noise(float x, float y) {
  const float left = std::floor(x);
  const float bottom = std::floor(y);
  const float dx = x - left;
  const float dy = y - bottom;
  const auto along = [&](float row, float offset) {
    return ease(slope(left, row, dx, offset), slope(left + 1, row, dx - 1, offset), dx);
  };
  // With unit slopes the blend reaches at most the square root of a half.
  return std::numbers::sqrt2_v<float> * ease(along(bottom, dy), along(bottom + 1, dy - 1), dy);
}

}  // namespace orrery
