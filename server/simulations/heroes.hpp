// Heroes walk to the nearest target and take it. docs/simulations.md has the exact rules.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {
class Module;
}

namespace heroes {

struct Hero {};
ORRERY_COMPONENT(Hero, replicated);

struct Target {};
ORRERY_COMPONENT(Target, replicated);

struct HasTarget {
  orrery::Entity target;
};
ORRERY_COMPONENT(HasTarget, field(target));

struct MoveSpeed {
  float metres_per_second = 1;
};
ORRERY_COMPONENT(MoveSpeed, field(metres_per_second, minimum(0)));

/// How near a hero must be to take its target.
struct Reach {
  float metres = 0.01F;
};
ORRERY_COMPONENT(Reach, shared, field(metres, minimum(0)));

/// When this target is taken, another appears on a square of this side around the origin.
struct Respawn {
  bool enabled = true;
  float side = 10;
};
ORRERY_COMPONENT(Respawn, shared, field(enabled), field(side, minimum(0)));

void install(orrery::Module& module);

}  // namespace heroes
