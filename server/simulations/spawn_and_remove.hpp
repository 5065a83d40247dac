// A field of cubes that expire one by one, and are replaced. docs/simulations.md has the rules.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {
class Module;
}

namespace spawn_and_remove {

/// What a new cube draws from uniformly.
struct Range {
  float low = 0;
  float high = 0;
};
ORRERY_STRUCT(Range, field(low), field(high));

/// How a place gets its next cube.
struct Regrowth {
  orrery::Entity prefab;
  float delay_seconds = 1;
  Range life_seconds;
  Range radians_per_second;
};
ORRERY_COMPONENT(Regrowth, shared, field(prefab), field(delay_seconds, minimum(0), maximum(1e6)),
                 field(life_seconds), field(radians_per_second));

/// Cube (i, j) is at (spacing i, height noise(frequency i, frequency j), spacing j).
struct Spawner {
  Regrowth first;
  std::uint32_t count_x = 0;
  std::uint32_t count_y = 0;
  float spacing = 1;
  float height = 0;
  float frequency = 0;
};
ORRERY_COMPONENT(Spawner, field(first), field(count_x), field(count_y), field(spacing),
                 field(height), field(frequency));

struct LifeTime {
  float seconds = 0;
};
ORRERY_COMPONENT(LifeTime, field(seconds));

/// A place in the queue. It is an entity that stays on the server.
struct Vacancy {
  orrery::Vec3 place;
  std::uint64_t due_tick = 0;
};
ORRERY_COMPONENT(Vacancy, field(place), field(due_tick));

void install(orrery::Module& module);

}  // namespace spawn_and_remove
