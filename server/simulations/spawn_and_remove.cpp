#include "spawn_and_remove.hpp"

#include <cmath>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/noise.hpp>
#include <orrery/ecs/sub_scene.hpp>

#include "turning.hpp"

namespace spawn_and_remove {
namespace {

using namespace orrery;
using turning::RotationSpeed;

/// The spawner as a scene writes it.
struct CubeField {
  Entity prefab;
  std::uint32_t count_x = 0;
  std::uint32_t count_y = 0;
  float spacing = 1;
  float height = 0;
  float frequency = 0;
  float delay_seconds = 1;
  Range life_seconds;
  Range degrees_per_second;
};
ORRERY_STRUCT(CubeField, field(prefab), field(count_x, maximum(World::max_entities)),
              field(count_y, maximum(World::max_entities)), field(spacing), field(height),
              field(frequency), field(delay_seconds, minimum(0), maximum(1e6)),
              field(life_seconds, minimum(0)),
              field(degrees_per_second, minimum(-500'000), maximum(500'000)));

void bake(const CubeField& cubes, Baker& baker) {
  if (!cubes.prefab) {
    throw Error("it needs a prefab");
  }
  const Range speed{to_radians(cubes.degrees_per_second.low),
                    to_radians(cubes.degrees_per_second.high)};
  baker.add(Spawner{{cubes.prefab, cubes.delay_seconds, cubes.life_seconds, speed},
                    cubes.count_x,
                    cubes.count_y,
                    cubes.spacing,
                    cubes.height,
                    cubes.frequency});
  baker.add<LocalToWorld>();
  // One more than the cubes leaves room for the green prefab.
  baker.will_spawn(cubes.prefab, (std::uint64_t{cubes.count_x} * cubes.count_y) + 1);
}

// What is made from nothing belongs to no sub-scene unless it is told to.
void join(Commands commands, Entity made, const InSubScene* scene) {
  if (scene != nullptr) {
    commands.add(made, *scene);
  }
}

void grow(Commands commands, Entity prefab, const Vec3& place, const Regrowth& regrowth,
          Random& random) {
  const auto draw = [&](const Range& range) { return random.uniform(range.low, range.high); };
  const Entity cube = commands.instantiate(prefab);
  commands.add(cube, Position{place});
  commands.add(cube, LifeTime{draw(regrowth.life_seconds)});
  commands.add(cube, RotationSpeed{draw(regrowth.radians_per_second)});
  commands.add(cube, regrowth);
}

void spawn(Entity self, const Spawner& spawner, const LocalToWorld& frame, const InSubScene* scene,
           Random random, Commands commands) {
  // The prefab's id is temporary. Playback puts the real one into each cube's shared Regrowth.
  Regrowth later = spawner.first;
  later.prefab = commands.create(Prefab{}, Position{}, Rotation{}, LocalToWorld{}, LifeTime{},
                                 RotationSpeed{}, Appearance{Shape::cube, {60, 200, 80}, 1});
  join(commands, later.prefab, scene);
  for (std::uint32_t i = 0; i < spawner.count_x; ++i) {
    for (std::uint32_t j = 0; j < spawner.count_y; ++j) {
      const auto x = static_cast<float>(i);
      const auto z = static_cast<float>(j);
      const float y = spawner.height * noise(spawner.frequency * x, spawner.frequency * z);
      grow(commands, spawner.first.prefab,
           frame.point({spawner.spacing * x, y, spawner.spacing * z}), later, random);
    }
  }
  commands.destroy(self);
}

void age(Entity cube, LifeTime& life, const Position& position, const Regrowth& regrowth,
         const InSubScene* scene, const Time& time, Commands commands) {
  life.seconds -= time.dt;
  if (life.seconds < 0) {
    const auto delay = static_cast<std::uint64_t>(std::lround(regrowth.delay_seconds / time.dt));
    commands.destroy(cube);
    join(commands, commands.create(Vacancy{position, time.tick + delay}, regrowth), scene);
  }
}

void regrow(Entity self, const Vacancy& vacancy, const Regrowth& regrowth, const Time& time,
            Random random, Commands commands) {
  if (time.tick >= vacancy.due_tick) {
    commands.destroy(self);
    grow(commands, regrowth.prefab, vacancy.place, regrowth, random);
  }
}

}  // namespace

void install(Module& module) {
  module.use(turning::install);
  module.components<Appearance>();
  module.baker<bake>();
  module.system<spawn>("spawn_field");
  module.system<age>("age");
  module.system<regrow>("regrow");
}

}  // namespace spawn_and_remove
