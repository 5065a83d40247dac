#include "rewind/range.hpp"

#include <algorithm>

#include <orrery/ecs/player.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/rewind.hpp>

namespace range {
namespace {

using namespace orrery;
using physics::CollisionWorld;

Ray shot_from(float x) { return {{x, 0, 0}, {0, 0, 1}}; }

void arrive(Entity player, With<Joining>, Commands commands) { commands.add<Card>(player); }

void run(Position& position, With<Runner>, const Time& time) {
  position.x += time.tick / 20 % 2 == 0 ? 0.15F : -0.15F;
}

void play(Entity self, const Aim& aim, Card& card, Rewind<CollisionWorld> rewind,
          const Time& time) {
  ++card.ticks_played;
  card.walked += aim.walk;
  if (aim.shot > card.last_shot) {
    card.last_shot = aim.shot;
    ++card.shots;
    card.hits += rewind.as_seen_by(self).raycast(shot_from(aim.x), 100) ? 1 : 0;
    card.furthest =
        std::max(card.furthest, static_cast<double>(time.tick) - rewind.tick_seen_by(self));
  }
}

Answer snipe(const Snipe& order, Sender player, Rewind<CollisionWorld> rewind) {
  return Answer::accept(
      rewind.as_seen_by(player, order.tick).raycast(shot_from(order.x), 100).entity);
}

Answer point(const Point& order, Sender player, Rewind<Nearby<With<Runner>>> rewind) {
  const auto found = rewind.as_seen_by(player).along({order.x, 0, 0}, {order.x, 0, 100}, 0.05F);
  return Answer::accept(found.empty() ? Entity{} : found.front().entity);
}

void install(Module& module) {
  module.use(physics::install);
  module.use(install_rewind);
  module.system<arrive>("arrive");
  module.system<run>("run");
  module.system<play>("play");
  accept_join<Marksman>(module);
  accept_input<Aim>(module);
  accept_command<snipe>(module);
  accept_command<point>(module);
}

}  // namespace

Application application() {
  return {.name = "test-range-server",
          .modules = {{"range", install}},
          .scenes = {{"range", R"(modules = ["range"]
[entities.ball]
Position = [0, 0, 10]
Collider = { shape = "sphere", radius = 0.5 }
Runner = {}
Rewindable = {}
)"},
                     {"empty", R"(modules = ["range"])"}}};
}

}  // namespace range
