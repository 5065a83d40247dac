// Puts systems in the one order that their constraints and their order of adding give.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/detail/system.hpp>

namespace orrery::detail {

struct OrderedSystem {
  const SystemDefinition* definition;
  /// The systems that a constraint puts directly before this one, as positions in the result.
  std::vector<std::size_t> predecessors;
};

/// Throws Error for a repeated name, an unknown name or a cycle.
std::vector<OrderedSystem> order_systems(std::span<const SystemDefinition> systems);

}  // namespace orrery::detail
