#include "rotation.hpp"

#include <algorithm>

#include <orrery/ecs/module.hpp>

#include "turning.hpp"

namespace rotation {
namespace {

using namespace orrery;
using turning::RotationSpeed;

/// The spawner as a scene writes it. Baking it has the count checked before anything is made.
struct Ring : SpawnRandomCircle {};
ORRERY_STRUCT(Ring, field(prefab), field(radius, minimum(0)),
              field(count, maximum(World::max_entities)), field(local));

void bake(const Ring& ring, Baker& baker) {
  if (!ring.prefab) {
    throw Error("it needs a prefab");
  }
  baker.add<SpawnRandomCircle>(ring);
  baker.add<LocalToWorld>();
  baker.will_spawn(ring.prefab, ring.count);
}

Vec3 on_circle(float radius, float angle) {
  const SinCos direction = sin_cos(angle);
  return {radius * direction.cos, 0, radius * direction.sin};
}

void spawn(World& world, const Query<With<SpawnRandomCircle, LocalToWorld>>& spawners,
           Require<With<SpawnRandomCircle, LocalToWorld>>, Random random) {
  for (const Entity spawner : spawners.entities()) {
    const auto circle = world.get<SpawnRandomCircle>(spawner);
    const auto frame = world.get<LocalToWorld>(spawner);
    const std::vector<Entity> cubes = world.instantiate(circle.prefab, circle.count);
    for (const Entity cube : cubes) {
      const Vec3 place = on_circle(circle.radius, random.uniform(0, 2 * pi));
      world.add(cube, Position{circle.local ? place : frame.point(place)});
    }
    if (circle.local) {
      world.add(cubes, Parent{spawner});
    }
    world.remove<SpawnRandomCircle>(spawner);
  }
}

void orbit(Position& position, MoveAlongCircle& circle, const OrbitSpeed& speed, const Time& time) {
  circle.angle = wrap_angle(circle.angle + (speed.radians_per_second * time.dt));
  position = circle.centre + on_circle(circle.radius, circle.angle);
}

struct Sphere {
  Vec3 centre;
  float radius_squared;
  float speed;
};

void list_sphere(const Position& position, const Radius& radius,
                 const RotationSpeedResetSphere& reset, ListWriter<Sphere> spheres) {
  spheres.push({position, radius.metres * radius.metres, reset.speed});
}

// The list is in the order of the sweepers' ids, so where they overlap, the highest wins.
void reset_speed(RotationSpeed& speed, const LocalToWorld& transform, List<const Sphere> spheres) {
  for (const Sphere& sphere : spheres) {
    if (length_squared(transform.position() - sphere.centre) < sphere.radius_squared) {
      speed.radians_per_second = sphere.speed;
    }
  }
}

void accelerate(RotationSpeed& speed, const RotationAcceleration& acceleration, const Time& time) {
  speed.radians_per_second =
      std::max(0.F, speed.radians_per_second + (acceleration.radians_per_second_squared * time.dt));
}

}  // namespace

void install(Module& module) {
  module.use(turning::install);
  module.baker<bake>();
  module.system<spawn>("spawn_ring").in("Initialization");
  module.system<orbit>("orbit").before("list_spheres");
  module.system<list_sphere>("list_spheres").before("reset_speed");
  module.system<reset_speed>("reset_speed").before("turn");
  module.system<accelerate>("accelerate").after("turn");
}

}  // namespace rotation
