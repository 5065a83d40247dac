// The settings for all of a world's agents.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery::navigation {

/// A singleton that tunes navigation. A world that has none uses these defaults.
struct NavigationSettings {
  /// How many times a second each agent steers. It moves in every tick.
  std::uint32_t avoidance_rate = 20;
  /// How many nodes path searches may visit in a tick. Flow fields get as many again.
  std::uint32_t search_budget = 50'000;
  /// How strongly a grid's flow fields lead round jams, from 0 to 10. At 0 they give the shortest
  /// way.
  float congestion = 1;
};
ORRERY_COMPONENT(NavigationSettings, singleton, field(avoidance_rate, minimum(1)),
                 field(search_budget, minimum(1)), field(congestion, minimum(0), maximum(10)));

}  // namespace orrery::navigation
