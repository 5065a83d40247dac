// Builds a grid's flow field by the fast marching method, whose directions may have any angle.
// Each cell points at neighbours that the wave passed before it, so no way has a loop.
#pragma once

#include "grid/grid.hpp"

namespace orrery::navigation::detail {

/// Squares of cells that have one level of congestion each.
struct Blocks {
  /// A side is two to this power.
  int shift = 0;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] std::size_t size() const { return CellRect{0, 0, columns, rows}.size(); }
  [[nodiscard]] std::size_t index_of(Cell cell) const {
    return CellRect{0, 0, columns, rows}.index_of(cell.x >> shift, cell.z >> shift);
  }
};

/// The window's own edge stays empty. The field keeps the directions that it has until the wave
/// replaces them.
void start_wave(FlowField& field, Cell goal, const CellRect& window);
/// Passes up to `cells`, and gives how many. `levels` has one for each block, or is empty.
std::size_t advance_wave(const Grid& grid, FlowField& field, std::size_t cells,
                         const Blocks& blocks, std::span<const std::uint8_t> levels);
/// Of length 1, or zero where the field has none.
Vec2 heading_in(const FlowField& field, Cell cell);

}  // namespace orrery::navigation::detail
