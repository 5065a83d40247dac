// What happens when a player joins, and the module that puts the game together.
#include "game.hpp"

#include "embedded_scenes.hpp"
#include "movement.hpp"

namespace game {
namespace {

using namespace orrery;

// A player has `Joining` in its first tick only.
void arrive(Entity player, With<Joining>, Random random, Commands commands) {
  commands.add(player, Position{{-10, 1, random.uniform(-5, 5)}});
  commands.add(player, Appearance{Shape::circle, {60, 130, 230}});
}

void install(Module& module) {
  accept_join<Name>(module);
  module.system<arrive>("arrive").in("Initialization");
  module.use(install_movement);
}

}  // namespace

Application application() {
  // Raise the version whenever the rules change, so that no old journal is replayed under new ones.
  return {
      .name = "my-game",
      .version = "1",
      .modules = {{"game", install}},
      .scenes = embedded_scenes(),
  };
}

}  // namespace game
