// The parts of a PointTree, for the code that changes it and the code that searches it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <orrery/ecs/detail/point_tree.hpp>

namespace orrery::detail {
namespace tree {

using Point = PointTree::Point;

inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr Entity highest_id(none, none);

inline constexpr std::uint32_t bucket_capacity = 32;

inline constexpr std::array axes{&Vec3::x, &Vec3::y, &Vec3::z};

inline bool finite(const Vec3& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

struct Box {
  Vec3 low{infinity, infinity, infinity};
  Vec3 high{-infinity, -infinity, -infinity};

  void cover(const Box& other) {
    for (const auto axis : axes) {
      low.*axis = std::min(low.*axis, other.low.*axis);
      high.*axis = std::max(high.*axis, other.high.*axis);
    }
  }

  [[nodiscard]] Vec3 closest_to(const Vec3& v) const {
    return {std::min(std::max(v.x, low.x), high.x), std::min(std::max(v.y, low.y), high.y),
            std::min(std::max(v.z, low.z), high.z)};
  }
};

struct Split {
  Entity entity;
  float coordinate = 0;
  std::uint32_t axis = 0;

  [[nodiscard]] bool is_left(const Point& point) const {
    const float own = point.position.*axes[axis];
    return own == coordinate ? point.entity < entity : own < coordinate;
  }
};

}  // namespace tree

struct alignas(64) PointTree::Node {
  tree::Box box;
  Entity least = tree::highest_id;
  tree::Split split;
  std::uint32_t count = 0;
  std::uint32_t parent = tree::none;
  /// The first of two children. A leaf has none, and a bucket instead.
  std::uint32_t children = tree::none;
  std::uint32_t bucket = tree::none;

  void cover(const Point& point) {
    box.cover({point.position, point.position});
    least = std::min(least, point.entity);
  }
};

struct PointTree::Bucket {
  std::array<Vec3, tree::bucket_capacity> positions;
  std::array<Entity, tree::bucket_capacity> entities;
};

}  // namespace orrery::detail
