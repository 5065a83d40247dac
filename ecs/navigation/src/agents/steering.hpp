// The third part of a step: an agent chooses its velocity. It follows its plan, settles beside
// those who hold its goal, gives way where a crowd is stuck, and avoids.
#pragma once

#include "agents/neighbours.hpp"

namespace orrery::navigation::detail {

/// For those of these bodies whose turn it is. They must be the grid's.
void steer_agents(const StepContext& step, const NeighbourGrid& grid, std::span<const Body> bodies);

}  // namespace orrery::navigation::detail
