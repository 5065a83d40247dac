// Geometry as seen from above. A Vec2's y is the world's z.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <orrery/ecs/vec2.hpp>

namespace orrery::detail {}

namespace orrery::navigation::detail {

namespace core = orrery::detail;

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr std::uint32_t none = 0xffffffff;
/// No coordinate is further from the origin.
inline constexpr float max_coordinate = 100'000;

inline bool in_range(const Vec3& point) {
  return std::abs(point.x) <= max_coordinate && std::abs(point.y) <= max_coordinate &&
         std::abs(point.z) <= max_coordinate;
}

constexpr float squared(float value) { return value * value; }

/// The value must fit.
constexpr int floor_of(float value) {
  const int whole = static_cast<int>(value);
  return whole - (value < static_cast<float>(whole) ? 1 : 0);
}
constexpr int ceiling_of(float value) { return -floor_of(-value); }

inline float distance_on_plane(const Vec3& a, const Vec3& b) {
  return distance(to_xz(a), to_xz(b));
}

inline Vec2 closest_on_segment(Vec2 point, Vec2 from, Vec2 to) {
  const Vec2 along = to - from;
  const float ahead = dot(point - from, along);
  const float whole = length_squared(along);
  if (ahead <= 0 || ahead >= whole) {
    return ahead <= 0 ? from : to;
  }
  return from + (along * (ahead / whole));
}

/// It starts empty.
struct Rect {
  Vec2 low{infinity, infinity};
  Vec2 high{-infinity, -infinity};

  void take_in(Vec2 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  [[nodiscard]] Rect grown(float margin) const {
    return {low - Vec2{margin, margin}, high + Vec2{margin, margin}};
  }
  [[nodiscard]] bool touches(const Rect& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
  [[nodiscard]] bool touches(Vec2 from, Vec2 to) const {
    Rect around;
    around.take_in(from);
    around.take_in(to);
    const Vec2 along = to - from;
    const Vec2 half = (high - low) / 2;
    return touches(around) && std::abs(cross(along, low + half - from)) <=
                                  (std::abs(along.x) * half.y) + (std::abs(along.y) * half.x);
  }
  [[nodiscard]] float distance_squared(Vec2 point) const {
    return squared(std::max({low.x - point.x, point.x - high.x, 0.F})) +
           squared(std::max({low.y - point.y, point.y - high.y, 0.F}));
  }
};
ORRERY_STRUCT(Rect, field(low), field(high));

}  // namespace orrery::navigation::detail
