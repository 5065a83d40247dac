#include "collision/ray_cast.hpp"

#include "collision/distance.hpp"

namespace orrery::physics::detail {
namespace {

using core::Double3;
using core::widened;

// When a point that starts outside a ball at the origin first reaches it. The closest approach
// comes from a cross product, which keeps its precision for a small ball that is far away.
double time_to_ball(const Double3& start, const Double3& velocity, double radius) {
  const double speed_squared = velocity.dot(velocity);
  const double approach = -start.dot(velocity);
  const Double3 moment = start.cross(velocity);
  const double inside = (radius * radius * speed_squared) - moment.dot(moment);
  if (approach <= 0 || inside < 0) {
    return double_infinity;
  }
  return (approach - __builtin_sqrt(inside)) / speed_squared;
}

RayHit cast_at_round(const Vec3& direction, const Convex& round) {
  if (length_squared(nearest_on_core(round, {})) <= round.radius * round.radius) {
    return {0, -direction};
  }
  const Double3 way = widened(direction);
  const Double3 start = widened(-round.points[0]);
  double time = time_to_ball(start, way, round.radius);
  if (round.count == 2) {
    time = std::min(time, time_to_ball(widened(-round.points[1]), way, round.radius));
    const Double3 line = widened(round.points[1]) + start;
    const Double3 axis = line * (1 / (line.length() + core::tiny_double));
    const double side =
        time_to_ball(start - (axis * start.dot(axis)), way - (axis * way.dot(axis)), round.radius);
    if (side >= 0 && side < time) {
      const double along = (start + (way * side)).dot(axis);
      time = along >= 0 && along <= line.length() ? side : time;
    }
  }
  if (time == double_infinity) {
    return {};
  }
  const Vec3 point = (way * time).rounded();
  return {std::max(core::to_float(time), 0.F),
          normalize_or(point - nearest_on_core(round, point), -direction)};
}

RayHit cast_at_hull(const Vec3& direction, const Convex& shape) {
  const Vec3 start = over(shape.rotation.transposed_times(-shape.points[0]), shape.scale);
  const Vec3 way = over(shape.rotation.transposed_times(direction), shape.scale);
  float enter = 0;
  float leave = infinity;
  Vec3 normal;
  for (const FourPlanes& planes : shape.hull->planes) {
    const Float4 heights = planes.normal.dot(start) - planes.offset;
    const Float4 closings = -planes.normal.dot(way);
    if (bits_of((heights > 0) & (closings <= 0)) != 0) {
      return {};
    }
    const Float4 arrivals = heights / closings;
    for (std::size_t lane = 0; lane < 4; ++lane) {
      leave = closings[lane] < 0 ? std::min(leave, arrivals[lane]) : leave;
      if (closings[lane] > 0 && arrivals[lane] > enter) {
        enter = arrivals[lane];
        normal = planes.normal.get(lane);
      }
    }
  }
  if (enter > leave) {
    return {};
  }
  return {enter, normalize_or(shape.rotation * over(normal, shape.scale), -direction)};
}

// Two triangles get exactly opposite volumes for the edge that they share, so no ray slips between.
RayHit cast_at_triangle(const Vec3& direction, const Convex& triangle) {
  const Double3 way = widened(direction);
  const Double3 a = widened(triangle.points[0]);
  const Double3 b = widened(triangle.points[1]);
  const Double3 c = widened(triangle.points[2]);
  const Double3 across = b.cross(c);
  const double u = way.dot(across);
  const double v = way.dot(c.cross(a));
  const double w = way.dot(a.cross(b));
  if ((std::min({u, v, w}) < 0 && std::max({u, v, w}) > 0) || u + v + w == 0) {
    return {};
  }
  const double time = a.dot(across) / (u + v + w);
  if (time < 0 || time > 1e30) {
    return {};
  }
  return {core::to_float(time), triangle.normal_towards(-direction)};
}

}  // namespace

RayHit cast_ray(const Vec3& direction, const Convex& shape) {
  if (shape.hull != nullptr) {
    return cast_at_hull(direction, shape);
  }
  return shape.is_round() ? cast_at_round(direction, shape) : cast_at_triangle(direction, shape);
}

}  // namespace orrery::physics::detail
