// Turns entities about Y. The scenes with spinning cubes build on it.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {
class Module;
}

namespace turning {

struct RotationSpeed {
  float radians_per_second = 0;
};
// The range keeps a tick's angle within what sin_cos is accurate for, even at one tick a second.
ORRERY_COMPONENT(RotationSpeed, field(radians_per_second, minimum(-10000), maximum(10000)));

/// Another system turns this entity.
struct TurnedElsewhere {};
ORRERY_COMPONENT(TurnedElsewhere);

/// It has the one system "turn".
void install(orrery::Module& module);

}  // namespace turning
