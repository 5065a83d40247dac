// A player's input. This file and movement.cpp use nothing of the server's, so that clients can run
// the same code to predict their own player.
#pragma once

#include <orrery/ecs/module.hpp>

namespace game {

/// Which way the player wants to walk. The web viewer sets `x` and `z` from the keys W, A, S and D.
struct Stick {
  float x = 0;
  float z = 0;
};
ORRERY_COMPONENT(Stick, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)));

void install_movement(orrery::Module& module);

}  // namespace game
