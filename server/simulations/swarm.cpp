#include "swarm.hpp"

#include <algorithm>

#include <orrery/ecs/module.hpp>

namespace swarm {
namespace {

using namespace orrery;

void steer(Heading& heading, const Wander& wander, Random random, const Time& time) {
  if (random.chance(wander.turns_per_second * time.dt) || (heading.x == 0 && heading.z == 0)) {
    const SinCos direction = sin_cos(random.uniform(0, 2 * pi));
    heading = {direction.cos, direction.sin};
  }
}

void advance(float& place, float& direction, float step, float edge) {
  const float ahead = place + (direction * step);
  const float inside = std::clamp(ahead, -edge, edge);
  direction = ahead == inside ? direction : -direction;
  place = std::clamp(inside - (ahead - inside), -edge, edge);
}

void move(Position& position, Heading& heading, const Wander& wander, const Time& time) {
  const float step = wander.metres_per_second * time.dt;
  advance(position.x, heading.x, step, wander.side / 2);
  advance(position.z, heading.z, step, wander.side / 2);
}

}  // namespace

void install(Module& module) {
  module.system<steer>("steer");
  module.system<move>("move").after("steer");
}

}  // namespace swarm
