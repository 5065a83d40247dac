// How a world's agents are run. Without this singleton they get the defaults.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery::navigation {

struct NavigationSettings {
  /// How many times a second each agent steers. It moves in every tick.
  std::uint32_t avoidance_rate = 20;
  /// The nodes that searches may visit in a tick. Flow fields get as many again.
  std::uint32_t search_budget = 50'000;
  /// How strongly a grid's flow fields lead round jams. At 0 they give the shortest way.
  float congestion = 1;
};
ORRERY_COMPONENT(NavigationSettings, singleton, field(avoidance_rate, minimum(1)),
                 field(search_budget, minimum(1)), field(congestion, minimum(0), maximum(10)));

}  // namespace orrery::navigation
