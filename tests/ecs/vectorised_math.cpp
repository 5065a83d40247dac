// A system for each function of the math headers, or for a few at once. A test compiles this file,
// and expects the compiler to report as many AVX2 loops as there are systems.
#include <orrery/ecs/inverse_transform.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/vec2.hpp>

using namespace orrery;

struct Number {
  float value = 0;
};
ORRERY_COMPONENT(Number, field(value));

struct Other {
  float value = 0;
};
ORRERY_COMPONENT(Other, field(value));

struct Count {
  int value = 0;
};
ORRERY_COMPONENT(Count, field(value));

struct Goal : Vec3 {};
ORRERY_COMPONENT(Goal, field(x), field(y), field(z));

struct Facing : Quat {};
ORRERY_COMPONENT(Facing, field(x), field(y), field(z), field(w));

namespace {

constexpr Aabb room{{-1, -2, -3}, {4, 5, 6}};

void with_clamped(Number& x) { x.value = clamped(x.value * 3, 0, 1) * 2; }
void with_tangent(Number& x) { x.value = tangent(x.value); }
void with_arc_tangent(Number& x, const Other& y) { x.value = arc_tangent(y.value, x.value); }
void with_arc_sine(Number& x) { x.value = arc_sine(x.value); }
void with_arc_cosine(Number& x) { x.value = arc_cosine(x.value); }
void with_exponential(Number& x) { x.value = exponential(x.value); }
void with_logarithm(Number& x) { x.value = logarithm(x.value); }
void with_power(Number& x, const Other& y) { x.value = power(x.value, y.value); }

void with_directions(Position& v, const Goal& goal) {
  v = reflect(normalize_or(v), perpendicular(goal)) * angle_between(v, goal);
}
void with_moves(Position& v, const Goal& goal) {
  v = move_towards(clamp_length(v, 9), interpolate(v, project(v, goal), 0.3F), 1);
}
void with_vec2(Position& v, const Goal& goal) {
  v = from_xz(rotate(move_towards(normalize_or(to_xz(v)), to_xz(goal), 1), v.y));
}
void with_look_rotation(Rotation& q, const Goal& goal) { q = look_rotation(goal); }
void with_from_to_rotation(Rotation& q, const Goal& goal) { q = from_to_rotation(up, goal); }
void with_slerp(Rotation& q, const Facing& goal) { q = slerp(q, goal, 0.1F); }
void with_rotate_towards(Rotation& q, const Facing& goal) { q = rotate_towards(q, goal, 0.1F); }

void with_boxes(Position& v, const Goal& goal) {
  const Aabb box = expand(merge(room, goal), 1);
  v = closest_point(box, v) + box.size();
}
void with_overlaps(Count& count, const Position& v, const Goal& goal) {
  count.value += static_cast<int>(overlaps(room, {v, goal})) + static_cast<int>(contains(room, v));
}
void with_planes(Position& v, const Goal& goal) {
  v = closest_point(plane_through(goal, up, room.low), v);
}
void with_ray_at_box(Number& x, const Position& v, const Goal& goal) {
  const RayHit hit = raycast({v, goal}, room);
  x.value = hit.distance * hit.normal.y;
}
void with_ray_at_sphere(Number& x, const Position& v, const Goal& goal) {
  const RayHit hit = raycast({v, goal}, Sphere{up, x.value});
  x.value = hit.distance * hit.normal.y;
}
void with_ray_at_plane(Number& x, const Position& v, const Goal& goal) {
  const RayHit hit = raycast({v, goal}, Plane{up, x.value});
  x.value = hit.distance * hit.normal.y;
}
void with_inverse(Position& v, const LocalToWorld& frame) { v = inverse(frame).point(v); }

}  // namespace

void install(Module& module) {
  module.system<with_clamped>("clamped");
  module.system<with_tangent>("tangent");
  module.system<with_arc_tangent>("arc_tangent");
  module.system<with_arc_sine>("arc_sine");
  module.system<with_arc_cosine>("arc_cosine");
  module.system<with_exponential>("exponential");
  module.system<with_logarithm>("logarithm");
  module.system<with_power>("power");
  module.system<with_directions>("directions");
  module.system<with_moves>("moves");
  module.system<with_vec2>("vec2");
  module.system<with_look_rotation>("look_rotation");
  module.system<with_from_to_rotation>("from_to_rotation");
  module.system<with_slerp>("slerp");
  module.system<with_rotate_towards>("rotate_towards");
  module.system<with_boxes>("boxes");
  module.system<with_overlaps>("overlaps");
  module.system<with_planes>("planes");
  module.system<with_ray_at_box>("ray_at_box");
  module.system<with_ray_at_sphere>("ray_at_sphere");
  module.system<with_ray_at_plane>("ray_at_plane");
  module.system<with_inverse>("inverse");
}
