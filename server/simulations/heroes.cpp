#include "heroes.hpp"

#include <algorithm>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/events.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/server/command.hpp>

namespace heroes {
namespace {

using namespace orrery;

struct Arrival {
  Entity target;
  Entity hero;

  auto operator<=>(const Arrival&) const = default;
};

/// The first tick at which a player may place another target.
struct Cooldown {
  std::uint64_t until = 0;
};
ORRERY_COMPONENT(Cooldown, field(until));

void seek(Entity hero, const Position& position, With<Hero>, Without<HasTarget, Player>,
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

// A player is its own hero, and starts somewhere on the targets' square.
void arrive(Entity player, With<Player, Joining>, const Query<const Respawn, With<Prefab>>& fields,
            Random random, Commands commands) {
  float side = Respawn().side;
  fields.each([&](const Respawn& respawn) { side = std::max(side, respawn.side); });
  commands.add<Hero>(player);
  commands.add(player, random_place(random, side));
  commands.add(player, MoveSpeed{4});
  commands.add(player, Reach{0.5F});
  commands.add(player, Appearance{Shape::triangle, {90, 230, 120}, 1});
  commands.add<Score>(player);
  commands.add<Cooldown>(player);
}

void walk(Position& position, const Steer& steer, const MoveSpeed& speed, Without<Target>,
          const Time& time) {
  const Vec3 way{steer.x, 0, steer.z};
  position += way * (speed.metres_per_second * time.dt / std::max(1.0F, length(way)));
}

void touch(Entity player, const Position& position, const Reach& reach, With<Player>,
           Nearby<With<Target>> targets, ListWriter<Arrival> arrivals) {
  for (const auto& target : targets.within(position, reach.metres)) {
    arrivals.push({target.entity, player});
  }
}

Answer place_target(const PlaceTarget& order, Sender player, World& world) {
  const std::uint64_t tick = world.time().tick;
  if (const auto* cooldown = world.find<Cooldown>(player);
      cooldown != nullptr && tick < cooldown->until) {
    return Answer::reject("a player may place at most two targets a second");
  }
  world.add(player, Cooldown{tick + ((world.settings().tick_rate + 1) / 2)});
  return Answer::accept(world.create(Target{}, Position{{order.x, 0, order.z}},
                                     Appearance{Shape::circle, {240, 90, 200}, 0.4F}));
}

// Of the heroes that reach a target together, the lowest id takes it. The others jump away, or
// they would follow the same targets for ever, and all the heroes would merge into a few clumps.
// A player moves only by its input, so it never jumps.
void take(List<Arrival> arrivals, Lookup<Respawn> respawns, WritableLookup<Score> scores,
          Random random, Events<Took> events, Commands commands) {
  std::ranges::sort(arrivals);
  Entity taken;
  for (const auto& [target, hero] : arrivals) {
    const bool first = target != taken;
    Score* score = scores.find(hero);
    if (first && score != nullptr) {
      events.to(hero, {target, ++score->points});
    }
    const Respawn* respawn = respawns.find(target);
    if (respawn != nullptr && respawn->enabled && (first || score == nullptr)) {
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
  module.system<arrive>("arrive");
  module.system<touch>("touch");
  module.system<walk>("walk").after("touch");
  module.system<take>("take").after("chase").after("touch");

  module.components<Cooldown, Appearance>();
  accept_join<Name>(module);
  accept_input<Steer>(module);
  accept_command<place_target>(module);
}

}  // namespace heroes
