// A convex shape as the collision routines take it: a core, which is a point, a segment, a triangle
// or a hull, and a radius around that.
//
// The routines work in a frame whose axes are the world's, and whose origin is near the shapes, so
// that they lose no precision far from the world's origin.
#pragma once

#include "geometry/shape.hpp"

namespace orrery::physics::detail {

struct Convex {
  /// The ends of a segment, or the corners of a triangle. For a hull, the first is its origin.
  std::array<Vec3, 3> points{};
  /// Of the points. It is 0 for a hull.
  std::uint8_t count = 0;
  bool is_box = false;
  float radius = 0;
  // Of a hull.
  const ConvexHull* hull = nullptr;
  Mat3 rotation{};
  Vec3 scale{};

  [[nodiscard]] bool is_round() const { return count == 1 || count == 2; }
  [[nodiscard]] bool is_triangle() const { return count == 3; }

  /// The point of the core that is furthest in this direction.
  [[nodiscard]] Vec3 support(const Vec3& direction) const {
    if (hull != nullptr) {
      const Vec3 local = rotation.transposed_times(direction);
      const Vec3 corner = is_box ? Vec3{std::copysign(0.5F, local.x), std::copysign(0.5F, local.y),
                                        std::copysign(0.5F, local.z)}
                                 : hull->support(times(local, scale));
      return points[0] + (rotation * times(corner, scale));
    }
    std::size_t best = 0;
    for (std::size_t index = 1; index < count; ++index) {
      best = dot(points[index] - points[best], direction) > 0 ? index : best;
    }
    return points[best];
  }

  /// A point well inside it.
  [[nodiscard]] Vec3 centre() const {
    if (hull != nullptr) {
      return points[0] + (rotation * times(hull->spread.centre, scale));
    }
    return count == 3 ? (points[0] + points[1] + points[2]) / 3
                      : (points[0] + points[count - 1]) / 2;
  }

  [[nodiscard]] Convex moved(const Vec3& by) const {
    Convex copy = *this;
    copy.points = {points[0] + by, points[1] + by, points[2] + by};
    return copy;
  }

  /// Of a triangle: its normal on the side that the point is on.
  [[nodiscard]] Vec3 normal_towards(const Vec3& point) const {
    const core::Double3 first = core::widened(points[0]);
    const core::Double3 area =
        (core::widened(points[1]) - first).cross(core::widened(points[2]) - first);
    const double size = area.length();
    const double side = area.dot(core::widened(point) - first) < 0 ? -1 : 1;
    return size > 0 ? (area * (side / size)).rounded() : up;
  }

  /// Of a triangle: whether the point is straight above or below it.
  [[nodiscard]] bool covers(const Vec3& point) const {
    const Vec3 area = cross(points[1] - points[0], points[2] - points[0]);
    const auto inside = [&](const Vec3& from, const Vec3& to) {
      return dot(cross(to - from, point - from), area) >= 0;
    };
    return inside(points[0], points[1]) && inside(points[1], points[2]) &&
           inside(points[2], points[0]) && area != Vec3{};
  }
};

inline Convex point_at(const Vec3& place) { return {.points = {place}, .count = 1}; }

/// A part that is no mesh, of an entity at this pose.
inline Convex convex_of(const Part& part, const Pose& entity) {
  const Pose pose = entity * part.pose;
  if (part.hull != nullptr) {
    return {.points = {pose.position},
            .is_box = part.is_box,
            .hull = part.hull,
            .rotation = matrix_of(pose.rotation),
            .scale = part.scale};
  }
  if (part.half_height == 0) {
    return {.points = {pose.position}, .count = 1, .radius = part.radius};
  }
  const Vec3 half = pose.rotation * Vec3{0, part.half_height, 0};
  return {
      .points = {pose.position - half, pose.position + half}, .count = 2, .radius = part.radius};
}

/// A mesh part of an entity at some pose. Its tree is in its own frame, before its scale.
class PlacedMesh {
 public:
  PlacedMesh(const Part& part, const Pose& entity)
      : mesh(part.mesh), scale(part.scale), origin_(entity * part.pose.position) {
    const Mat3 rotation = matrix_of(entity.rotation);
    from_local_ = rotation * diagonal(scale);
    to_local_ = diagonal(over(splat(1), scale)) * rotation.transposed();
  }

  [[nodiscard]] Vec3 vertex(std::uint32_t index) const {
    return origin_ + (from_local_ * mesh->vertex(index));
  }
  [[nodiscard]] Convex triangle(std::uint32_t index) const {
    const auto [a, b, c] = mesh->corners(index);
    return {.points = {vertex(a), vertex(b), vertex(c)}, .count = 3};
  }
  [[nodiscard]] Vec3 local_direction(const Vec3& direction) const { return to_local_ * direction; }
  [[nodiscard]] Aabb local_box(const Aabb& box) const {
    return transformed(shifted(box, -origin_), to_local_, {});
  }

  /// The triangles whose boxes touch this one, in ascending order.
  template <class List>
  void list_near(const Aabb& box, List& triangles) const {
    triangles.clear();
    mesh->tree().touching(local_box(box), [&](std::uint32_t index) { triangles.push_back(index); });
    std::ranges::sort(triangles);
  }

  const TriangleMesh* mesh;
  Vec3 scale;

 private:
  Vec3 origin_;
  Mat3 from_local_;
  Mat3 to_local_;
};

}  // namespace orrery::physics::detail
