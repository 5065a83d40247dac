// Boxes, spheres and planes. As in math.hpp, the results are the same on every processor. A shape
// includes its surface, so two boxes that only touch do overlap.
#pragma once

#include <limits>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery {

/// An axis-aligned box. A default box is empty, ready to have points and boxes merged into it. Of
/// its functions, only `centre`, `size` and expand() round their results.
struct Aabb {
  /// The corner with the least coordinates.
  Vec3 low = Vec3{1, 1, 1} * std::numeric_limits<float>::max();
  /// The corner with the greatest coordinates.
  Vec3 high = Vec3{1, 1, 1} * std::numeric_limits<float>::lowest();

  /// Returns true if `low` is above `high` on any axis. A box that is a single point is not empty.
  [[nodiscard]] constexpr bool empty() const {
    return !detail::all_hold(low.x <= high.x, low.y <= high.y, low.z <= high.z);
  }
  /// Returns the point half way between the corners.
  [[nodiscard]] constexpr Vec3 centre() const { return low / 2 + high / 2; }
  /// Returns the lengths of the sides, which are zero for an empty box.
  [[nodiscard]] constexpr Vec3 size() const {
    return detail::choose(empty(), Vec3{}, high) - detail::choose(empty(), Vec3{}, low);
  }

  /// Compares the corners exactly, so two empty boxes may differ.
  constexpr bool operator==(const Aabb&) const = default;
};
ORRERY_STRUCT(Aabb, field(low), field(high));

/// Returns true if the point is inside the box or on its surface.
constexpr bool contains(const Aabb& box, const Vec3& point) {
  return detail::all_hold(box.low.x <= point.x, box.low.y <= point.y, box.low.z <= point.z,
                          point.x <= box.high.x, point.y <= box.high.y, point.z <= box.high.z);
}

/// Returns true if all of `inner` is in the box. Every box contains an empty one.
constexpr bool contains(const Aabb& box, const Aabb& inner) {
  return detail::any_holds(inner.empty(),
                           detail::all_hold(contains(box, inner.low), contains(box, inner.high)));
}

/// Returns the box that the two have in common, which is empty if they do not overlap.
constexpr Aabb intersection(const Aabb& a, const Aabb& b) {
  return {detail::greater_parts(a.low, b.low), detail::lesser_parts(a.high, b.high)};
}

/// Returns true if the boxes share at least one point.
constexpr bool overlaps(const Aabb& a, const Aabb& b) {
  return detail::all_hold(!b.empty(), !intersection(a, b).empty());
}

/// Returns the smallest box that contains both boxes.
constexpr Aabb merge(const Aabb& a, const Aabb& b) {
  using detail::choose;
  const Vec3 low = choose(a.empty(), b.low, detail::lesser_parts(a.low, b.low));
  const Vec3 high = choose(a.empty(), b.high, detail::greater_parts(a.high, b.high));
  return {choose(b.empty(), a.low, low), choose(b.empty(), a.high, high)};
}
/// Returns the smallest box that contains the box and the point.
constexpr Aabb merge(const Aabb& box, const Vec3& point) { return merge(box, Aabb{point, point}); }

/// Returns the box with each face moved out by `margin`, or in if that is negative. An empty box
/// stays as it is.
constexpr Aabb expand(const Aabb& box, float margin) {
  const Vec3 step = Vec3{1, 1, 1} * detail::choose(box.empty(), 0.F, margin);
  return {box.low - step, box.high + step};
}

/// Returns the point of the box that is nearest to `point`. That is `point` itself if it is inside,
/// or if the box is empty.
constexpr Vec3 closest_point(const Aabb& box, const Vec3& point) {
  return detail::choose(box.empty(), point,
                        detail::lesser_parts(detail::greater_parts(point, box.low), box.high));
}

/// A solid ball.
struct Sphere {
  Vec3 centre;       ///< The point in the middle.
  float radius = 0;  ///< The radius. If it is negative, the sphere is empty.

  /// Compares the centres and the radii exactly.
  constexpr bool operator==(const Sphere&) const = default;
};
ORRERY_STRUCT(Sphere, field(centre), field(radius));

/// The plane of the points whose dot product with `normal` is `offset`. Its functions' errors are
/// under 5e-7 of the distance from the origin to the point or to the plane, whichever is further.
struct Plane {
  Vec3 normal = up;  ///< The direction that the plane faces. It must have length 1.
  float offset = 0;  ///< The distance from the origin to the plane, along the normal.

  /// Compares the normals and the offsets exactly.
  constexpr bool operator==(const Plane&) const = default;
};
ORRERY_STRUCT(Plane, field(normal), field(offset));

/// Returns the plane through a point with a normal of any length. If the normal is zero, the plane
/// is level.
inline Plane plane_through(const Vec3& point, const Vec3& normal) {
  const Vec3 unit = normalize_or(normal, up);
  return {unit, dot(unit, point)};
}

/// Returns the plane through three points, facing the side from which they run anticlockwise. If
/// they are in line, the plane is level.
inline Plane plane_through(const Vec3& a, const Vec3& b, const Vec3& c) {
  using detail::widened;
  const Vec3 unit =
      detail::direction_or((widened(b) - widened(a)).cross(widened(c) - widened(a)), up);
  return {unit, dot(unit, a)};
}

/// Returns a point's distance from a plane, which is positive on the side that the normal points
/// to.
constexpr float signed_distance(const Plane& plane, const Vec3& point) {
  return dot(plane.normal, point) - plane.offset;
}

/// Returns the point of the plane that is nearest to `point`.
constexpr Vec3 closest_point(const Plane& plane, const Vec3& point) {
  return point - plane.normal * signed_distance(plane, point);
}

}  // namespace orrery
