#include "ground/footprint.hpp"

#include "ground/digest.hpp"

namespace orrery::navigation::detail {

Footprint::Footprint(const NavObstacle& obstacle, const LocalToWorld& frame)
    : count_(obstacle.round ? corners_.size() : 4) {
  const Vec3 centre = frame.point(obstacle.centre);
  const Vec3 across = frame.column(0) * (obstacle.size.x / 2);
  const Vec3 along = frame.column(2) * (obstacle.size.z / 2);
  const float rise =
      std::abs(frame.column(1).y * obstacle.size.y / 2) + std::abs(across.y) + std::abs(along.y);
  bottom = centre.y - rise;
  top = centre.y + rise;

  // Both polygons have their sides on the unit circle.
  constexpr float t = 0.26794919F;
  constexpr float d = 0.73205081F;
  constexpr std::array<Vec2, 3> quarter{Vec2{1, t}, Vec2{d, d}, Vec2{t, 1}};
  for (std::size_t index = 0; index < count_; ++index) {
    Vec2 unit = obstacle.round ? quarter[index % 3] : Vec2{1, 1};
    for (std::size_t turns = index * 4 / count_; turns != 0; --turns) {
      unit = perpendicular(unit);
    }
    corners_[index] = to_xz(centre + (across * unit.x) + (along * unit.y));
    bounds.take_in(corners_[index]);
  }
  fingerprint = digest(corners_, bottom, top);
}

std::pair<float, float> Footprint::extent_between(float near, float far) const {
  float left = infinity;
  float right = -infinity;
  for (std::size_t index = 0; index < count_; ++index) {
    const Vec2 a = corners_[index];
    const Vec2 b = corners_[(index + 1) % count_];
    if (std::max(a.y, b.y) < near || std::min(a.y, b.y) > far) {
      continue;
    }
    for (const Vec2 end : {a, b}) {
      const float z = std::clamp(end.y, near, far);
      const float x = z == end.y ? end.x : a.x + ((b.x - a.x) * (z - a.y) / (b.y - a.y));
      left = std::min(left, x);
      right = std::max(right, x);
    }
  }
  return {left, right};
}

}  // namespace orrery::navigation::detail
