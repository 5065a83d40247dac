// The cheapest way over a grid, by steps to the eight neighbours that cut no corner. It is jump
// point search (Harabor and Grastien), which becomes plain A* wherever costs differ.
#pragma once

#include "grid/grid.hpp"
#include "ground/ground.hpp"

namespace orrery::navigation::detail {

struct CellPath {
  /// In cells. A step costs its length times the mean cost of its two cells.
  float cost = infinity;
  std::size_t nodes = 0;
};

/// Puts the start, the cells where the way turns, and the end in `memory.steps`, or nothing if
/// there is no way. Both must be walkable.
CellPath search_cells(const Grid& grid, Cell from, Cell to, SearchMemory& memory);

}  // namespace orrery::navigation::detail
