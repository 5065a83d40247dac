// A generated town, whose people walk from one of its squares to another. Each has the colour of
// the square that it makes for.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {
class Module;
}

namespace crowd {

/// It is built in the first tick, to a size that suits its people.
struct Town {
  std::uint32_t people = 1000;
  std::uint32_t squares = 16;
  /// People to each walkable square metre, if there are enough to fill the smallest town.
  float density = 0.52F;
};
ORRERY_COMPONENT(Town, singleton, field(people, maximum(2'000'000)),
                 field(squares, minimum(2), maximum(64)), field(density, minimum(0.2), maximum(3)));

/// The town's entity has these once it is built.
struct Square {
  orrery::Vec3 centre{};
  float radius = 0;
};
ORRERY_COMPONENT(Square, buffer(0), field(centre), field(radius));

struct Walker {
  /// The square that it makes for.
  std::uint32_t square = 0;
  std::uint32_t arrivals = 0;
};
ORRERY_COMPONENT(Walker, field(square), field(arrivals));

void install(orrery::Module& module);

}  // namespace crowd
