// Movers wander on a square. Every one of them moves in every tick, which is what loads
// replication.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {
class Module;
}

namespace swarm {

/// The direction on the ground, of length 1. A mover whose heading is zero draws one first.
struct Heading {
  float x = 0;
  float z = 0;
};
ORRERY_COMPONENT(Heading, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)));

struct Wander {
  float metres_per_second = 1;
  float turns_per_second = 2;
  /// Of the square around the origin, at whose edges it is reflected.
  float side = 10;
};
ORRERY_COMPONENT(Wander, shared, field(metres_per_second, minimum(0)),
                 field(turns_per_second, minimum(0)), field(side, minimum(0)));

void install(orrery::Module& module);

}  // namespace swarm
