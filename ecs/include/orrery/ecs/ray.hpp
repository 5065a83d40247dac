// Rays, and where they first touch a shape. As in math.hpp, the results are the same on every
// processor.
//
// Boxes and spheres are solid, so a ray that starts inside one or on its surface hits at distance
// 0. A ray that only grazes a shape hits it, and one with a NaN in it hits nothing. A distance's
// error is under 2e-7 of that distance, plus 1e-7 of the size of the shape.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/shapes.hpp>

namespace orrery {

/// A half-line. Distances along it count in lengths of `direction`, so they are metres if that has
/// length 1.
struct Ray {
  /// The point where the ray starts.
  Vec3 origin;
  /// The way that the ray goes. With a zero direction, it hits only what the origin touches.
  Vec3 direction{0, 0, 1};

  /// Returns the point at a distance along the ray, such as RayHit::distance.
  [[nodiscard]] constexpr Vec3 at(float distance) const { return origin + direction * distance; }

  /// Compares the origins and the directions exactly.
  constexpr bool operator==(const Ray&) const = default;
};
ORRERY_STRUCT(Ray, field(origin), field(direction));

/// The result of raycast(). It is not a std::optional, because that would stop a loop from being
/// vectorised.
struct RayHit {
  /// How far along the ray the hit is. It is infinite for a miss.
  float distance = detail::float_infinity;
  /// The normal of the surface that the ray enters, with length 1. It is zero if the ray enters
  /// none, because it starts inside, or starts on the surface and does not head in.
  Vec3 normal;

  /// Is true for a hit, and false for a miss.
  constexpr explicit operator bool() const { return distance < detail::float_infinity; }
};

namespace detail {

constexpr RayHit hit_if(bool touches, float distance, const Vec3& normal, float reach) {
  const bool hit = all_hold(touches, distance <= reach, distance < float_infinity);
  return {choose(hit, absolute(distance), float_infinity), choose(hit, normal, Vec3{})};
}

/// The stretch of a ray that is between two parallel faces.
struct SlabCrossing {
  float enter;
  float leave;
};

constexpr SlabCrossing cross_slab(float origin, float direction, float low, float high) {
  const bool parallel = direction == 0;
  const float speed = choose(parallel, 1.F, direction);
  const float enter = (choose(speed < 0, high, low) - origin) / speed;
  const float leave = (choose(speed < 0, low, high) - origin) / speed;
  const float always = choose(all_hold(low <= origin, origin <= high), 1.F, -1.F) * float_infinity;
  return {choose(parallel, -always, enter), choose(parallel, always, leave)};
}

}  // namespace detail

/// Returns where a ray first touches a box, no further than `reach`. At an edge or a corner, the
/// normal is that of the first face in the order X, Y, Z.
constexpr RayHit raycast(const Ray& ray, const Aabb& box, float reach = detail::float_infinity) {
  using detail::choose, detail::cross_slab, detail::greater_of;
  const auto x = cross_slab(ray.origin.x, ray.direction.x, box.low.x, box.high.x);
  const auto y = cross_slab(ray.origin.y, ray.direction.y, box.low.y, box.high.y);
  const auto z = cross_slab(ray.origin.z, ray.direction.z, box.low.z, box.high.z);
  const float enter = greater_of(greater_of(x.enter, y.enter), greater_of(z.enter, 0.F));

  const Vec3 against{detail::with_sign_of(-ray.direction.x, 1),
                     detail::with_sign_of(-ray.direction.y, 1),
                     detail::with_sign_of(-ray.direction.z, 1)};
  Vec3 normal = choose(z.enter == enter, Vec3{0, 0, against.z}, Vec3{});
  normal = choose(y.enter == enter, Vec3{0, against.y, 0}, normal);
  normal = choose(x.enter == enter, Vec3{against.x, 0, 0}, normal);
  const bool touches =
      detail::all_hold(!box.empty(), enter <= x.leave, enter <= y.leave, enter <= z.leave);
  return detail::hit_if(touches, enter, normal, reach);
}

/// Returns where a ray first touches a sphere, no further than `reach`.
inline RayHit raycast(const Ray& ray, const Sphere& sphere, float reach = detail::float_infinity) {
  using detail::all_hold, detail::choose, detail::Double3;
  const Double3 start = detail::widened(ray.origin) - detail::widened(sphere.centre);
  const Double3 way = detail::widened(ray.direction);
  const double radius_squared = double{sphere.radius} * sphere.radius;
  const double outside = start.dot(start) - radius_squared;
  const double approach = -start.dot(way);
  // The textbook's discriminant and root would cancel for a small sphere that is far away.
  const Double3 aside = start.cross(way);
  const double discriminant = (way.dot(way) * radius_squared) - aside.dot(aside);
  const double root = __builtin_sqrt(detail::absolute(discriminant));
  const double enter = outside / (detail::absolute(approach) + root + detail::tiny_double);

  const bool enters = all_hold(outside >= 0, approach > 0);
  // The root is NaN if the direction is.
  const bool touches =
      all_hold(sphere.radius >= 0, root >= 0,
               detail::any_holds(outside <= 0, all_hold(enters, discriminant >= 0)));
  const Vec3 normal = detail::direction_or(start + way * enter, normalize_or(-ray.direction));
  return detail::hit_if(touches, choose(enters, detail::to_float(enter), 0.F),
                        choose(enters, normal, Vec3{}), reach);
}

/// Returns where a ray meets a plane, no further than `reach`. A plane is hit from either side, and
/// the normal faces the ray.
constexpr RayHit raycast(const Ray& ray, const Plane& plane, float reach = detail::float_infinity) {
  using detail::choose;
  const detail::Double3 normal = detail::widened(plane.normal);
  const double height = normal.dot(detail::widened(ray.origin)) - plane.offset;
  const double descent = -normal.dot(detail::widened(ray.direction));
  // A parallel ray comes out at 0 if it is in the plane, and otherwise further than any float.
  const double enter = height / (descent + detail::tiny_double);
  const Vec3 facing = choose(descent > 0, plane.normal, choose(descent < 0, -plane.normal, Vec3{}));
  return detail::hit_if(enter >= 0, detail::to_float(enter), facing, reach);
}

}  // namespace orrery
