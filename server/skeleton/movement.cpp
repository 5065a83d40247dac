// How a player's input moves it.
#include "movement.hpp"

#include <orrery/ecs/player.hpp>
#include <orrery/ecs/vectors.hpp>

namespace game {
namespace {

using namespace orrery;

constexpr float speed = 5;  // metres per second

void walk(Position& position, const Stick& stick, const Time& time) {
  position += clamp_length({stick.x, 0, stick.z}, 1) * speed * time.dt;
}

}  // namespace

void install_movement(Module& module) {
  accept_input<Stick>(module);
  module.system<walk>("walk");
}

}  // namespace game
