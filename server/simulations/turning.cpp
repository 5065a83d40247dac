#include "turning.hpp"

#include <orrery/ecs/module.hpp>

namespace turning {
namespace {

using namespace orrery;

void turn(Rotation& rotation, const RotationSpeed& speed, Without<TurnedElsewhere>,
          const Time& time) {
  rotation = normalize(rotation) * axis_angle(up, speed.radians_per_second * time.dt);
}

}  // namespace

void install(Module& module) { module.system<turn>("turn"); }

}  // namespace turning
