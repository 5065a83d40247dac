// Boxes, spheres and planes. They keep the promises of math.hpp. A shape includes its surface, so
// two boxes that only touch do overlap.
#pragma once

#include <limits>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery {

/// An axis-aligned box. It is empty if `low` is above `high` on any axis. It starts so, ready to
/// have points and boxes merged into it. Only centre, size and expand round their results.
struct Aabb {
  Vec3 low = Vec3{1, 1, 1} * std::numeric_limits<float>::max();
  Vec3 high = Vec3{1, 1, 1} * std::numeric_limits<float>::lowest();

  [[nodiscard]] constexpr bool empty() const {
    return !detail::all_hold(low.x <= high.x, low.y <= high.y, low.z <= high.z);
  }
  [[nodiscard]] constexpr Vec3 centre() const { return low / 2 + high / 2; }
  /// Zero for an empty box.
  [[nodiscard]] constexpr Vec3 size() const {
    return detail::choose(empty(), Vec3{}, high) - detail::choose(empty(), Vec3{}, low);
  }

  constexpr bool operator==(const Aabb&) const = default;
};
ORRERY_STRUCT(Aabb, field(low), field(high));

constexpr bool contains(const Aabb& box, const Vec3& point) {
  return detail::all_hold(box.low.x <= point.x, box.low.y <= point.y, box.low.z <= point.z,
                          point.x <= box.high.x, point.y <= box.high.y, point.z <= box.high.z);
}

/// Every box contains an empty one.
constexpr bool contains(const Aabb& box, const Aabb& inner) {
  return detail::any_holds(inner.empty(),
                           detail::all_hold(contains(box, inner.low), contains(box, inner.high)));
}

/// It is empty if they do not overlap.
constexpr Aabb intersection(const Aabb& a, const Aabb& b) {
  return {detail::greater_parts(a.low, b.low), detail::lesser_parts(a.high, b.high)};
}

constexpr bool overlaps(const Aabb& a, const Aabb& b) {
  return detail::all_hold(!b.empty(), !intersection(a, b).empty());
}

/// The smallest box that contains both.
constexpr Aabb merge(const Aabb& a, const Aabb& b) {
  using detail::choose;
  const Vec3 low = choose(a.empty(), b.low, detail::lesser_parts(a.low, b.low));
  const Vec3 high = choose(a.empty(), b.high, detail::greater_parts(a.high, b.high));
  return {choose(b.empty(), a.low, low), choose(b.empty(), a.high, high)};
}
constexpr Aabb merge(const Aabb& box, const Vec3& point) { return merge(box, Aabb{point, point}); }

/// Moves each face out by `margin`, or in if that is negative. An empty box stays as it is.
constexpr Aabb expand(const Aabb& box, float margin) {
  const Vec3 step = Vec3{1, 1, 1} * detail::choose(box.empty(), 0.F, margin);
  return {box.low - step, box.high + step};
}

/// The point itself if it is inside, or if the box is empty.
constexpr Vec3 closest_point(const Aabb& box, const Vec3& point) {
  return detail::choose(box.empty(), point,
                        detail::lesser_parts(detail::greater_parts(point, box.low), box.high));
}

/// It is empty if its radius is negative.
struct Sphere {
  Vec3 centre;
  float radius = 0;

  constexpr bool operator==(const Sphere&) const = default;
};
ORRERY_STRUCT(Sphere, field(centre), field(radius));

/// The points whose dot product with `normal` is `offset`. The normal must have length 1. Errors
/// are under 5e-7 of the distance from the origin to the point or the plane, whichever is further.
struct Plane {
  Vec3 normal = up;
  float offset = 0;

  constexpr bool operator==(const Plane&) const = default;
};
ORRERY_STRUCT(Plane, field(normal), field(offset));

/// The normal may have any length. If it is zero, the plane is level.
inline Plane plane_through(const Vec3& point, const Vec3& normal) {
  const Vec3 unit = normalize_or(normal, up);
  return {unit, dot(unit, point)};
}

/// It faces the side from which the corners run anticlockwise. If they are in line, it is level.
inline Plane plane_through(const Vec3& a, const Vec3& b, const Vec3& c) {
  using detail::widened;
  const Vec3 unit =
      detail::direction_or((widened(b) - widened(a)).cross(widened(c) - widened(a)), up);
  return {unit, dot(unit, a)};
}

/// Positive on the side that the normal points to.
constexpr float signed_distance(const Plane& plane, const Vec3& point) {
  return dot(plane.normal, point) - plane.offset;
}

constexpr Vec3 closest_point(const Plane& plane, const Vec3& point) {
  return point - plane.normal * signed_distance(plane, point);
}

}  // namespace orrery
