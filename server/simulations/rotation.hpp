// A sweeper runs along a ring of cubes and sets them spinning, and they slow down behind it.
// docs/simulations.md has the exact rules.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery {
class Module;
}

namespace rotation {

/// Copies of the prefab appear at random points of a circle around this entity, which then loses
/// it.
struct SpawnRandomCircle {
  orrery::Entity prefab;
  float radius = 1;
  std::uint32_t count = 0;
  /// Whether they become its children.
  bool local = false;
};
ORRERY_COMPONENT(SpawnRandomCircle, shared, field(prefab), field(radius, minimum(0)),
                 field(count, maximum(orrery::World::max_entities)), field(local));

struct MoveAlongCircle {
  orrery::Vec3 centre;
  float radius = 1;
  float angle = 0;
};
ORRERY_COMPONENT(MoveAlongCircle, field(centre), field(radius, minimum(0)), field(angle));

struct OrbitSpeed {
  float radians_per_second = 1;
};
ORRERY_COMPONENT(OrbitSpeed, field(radians_per_second));

struct Radius {
  float metres = 1;
};
ORRERY_COMPONENT(Radius, field(metres, minimum(0)));

/// The speed that it gives to whatever is nearer than its Radius.
struct RotationSpeedResetSphere {
  float speed = 0;
};
ORRERY_COMPONENT(RotationSpeedResetSphere, field(speed, minimum(0), maximum(10000)));

struct RotationAcceleration {
  float radians_per_second_squared = 0;
};
ORRERY_COMPONENT(RotationAcceleration, field(radians_per_second_squared));

void install(orrery::Module& module);

}  // namespace rotation
