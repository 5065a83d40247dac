#include "heroes.hpp"

#include <algorithm>

#include <orrery/ecs/module.hpp>

namespace heroes {
namespace {

using namespace orrery;

struct Arrival {
  Entity target;
  Entity hero;

  auto operator<=>(const Arrival&) const = default;
};

void seek(Entity hero, const Position& position, With<Hero>, Without<HasTarget>,
          Nearby<With<Target>> targets, Commands commands) {
  if (const Entity target = targets.nearest(position)) {
    commands.add(hero, HasTarget{target});
  }
}

// Without<Target> shows the scheduler that it writes none of the positions that it looks up.
void chase(Entity hero, Position& position, const HasTarget& has, const MoveSpeed& speed,
           const Reach& reach, Without<Target>, Lookup<Position, With<Target>> targets,
           const Time& time, ListWriter<Arrival> arrivals, Commands commands) {
  const Position* goal = targets.find(has.target);
  if (goal == nullptr) {
    commands.remove<HasTarget>(hero);
    return;
  }
  const Vec3 offset = *goal - position;
  const float distance = length(offset);
  const float step = speed.metres_per_second * time.dt;
  if (distance <= reach.metres) {
    arrivals.push({has.target, hero});
    commands.remove<HasTarget>(hero);
  } else if (distance <= step) {
    position = *goal;
  } else {
    position += offset * (step / distance);
  }
}

Position random_place(Random random, float side) {
  return {{random.uniform(-side / 2, side / 2), 0, random.uniform(-side / 2, side / 2)}};
}

// Of the heroes that reach a target together, the lowest id takes it. The others jump away, or
// they would follow the same targets for ever, and all the heroes would merge into a few clumps.
void take(List<Arrival> arrivals, Lookup<Respawn> respawns, Random random, Commands commands) {
  std::ranges::sort(arrivals);
  Entity taken;
  for (const auto& [target, hero] : arrivals) {
    const bool first = target != taken;
    if (const Respawn* respawn = respawns.find(target); respawn != nullptr && respawn->enabled) {
      const Entity moved = first ? commands.instantiate(target) : hero;
      commands.set(moved, random_place(random.fork(hero.id()), respawn->side));
    }
    if (first) {
      commands.destroy(target);
      taken = target;
    }
  }
}

}  // namespace

void install(Module& module) {
  module.system<seek>("seek");
  module.system<chase>("chase");
  module.system<take>("take").after("chase");
}

}  // namespace heroes
