// Puts systems in the one order that their groups, ranks, constraints and order of adding give.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <orrery/ecs/detail/system.hpp>

namespace orrery::detail {

enum class Phase : std::uint8_t { initialization, simulation, presentation };

struct OrderedSystem {
  /// The system's own, followed by those of the user's groups around it.
  std::vector<const SystemDefinition*> nesting;
  Phase phase = Phase::simulation;
  /// The product of their periods.
  std::uint64_t period = 1;
  /// The systems that a constraint or a rank puts before this one, as positions in the result.
  std::vector<std::size_t> predecessors;
};

/// Throws Error for a repeated name, an unknown name, a cycle, or a constraint that has no effect.
std::vector<OrderedSystem> order_systems(std::span<const SystemDefinition> entries);

}  // namespace orrery::detail
