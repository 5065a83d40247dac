// Pulls a way over a grid taut. No new line touches a wall, or costs more than what it replaces.
#pragma once

#include "grid/grid.hpp"

namespace orrery::navigation::detail {

/// The points are in cells, and the first and the last stay. Gives the work, in nodes.
std::size_t straighten(const Grid& grid, float half_side, std::vector<Vec2>& points);

}  // namespace orrery::navigation::detail
