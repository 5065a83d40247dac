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

/// What a player brings.
struct Name {
  orrery::FixedString<32> name;
};
ORRERY_COMPONENT(Name, replicated, field(name));

/// A player's input: the way to go, and how fast, up to a length of 1.
struct Steer {
  float x = 0;
  float z = 0;
};
ORRERY_COMPONENT(Steer, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)));

struct Score {
  std::uint32_t points = 0;
};
ORRERY_COMPONENT(Score, replicated_to_owner, field(points));

/// A player's command.
struct PlaceTarget {
  float x = 0;
  float z = 0;
};
ORRERY_STRUCT(PlaceTarget, field(x, minimum(-8000), maximum(8000)),
              field(z, minimum(-8000), maximum(8000)));

/// The event that tells a player that it has scored.
struct Took {
  orrery::Entity target;
  std::uint32_t points = 0;
};
ORRERY_STRUCT(Took, field(target), field(points));

void install(orrery::Module& module);

}  // namespace heroes
