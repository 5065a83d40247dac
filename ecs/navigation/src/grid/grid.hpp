// Cells with costs, and what is derived from them for searches: each cell's walls, where a jump
// must stop, and the regions. A ring of wall lies round it, so its own cells count from 1.
#pragma once

#include <array>
#include <optional>
#include <span>

#include <orrery/navigation/costs.hpp>

#include "grid/bit_lines.hpp"
#include "ground/flow_field.hpp"

namespace orrery::navigation::detail {

struct Cell {
  int x = 0;
  int z = 0;

  Cell operator+(Cell other) const { return {x + other.x, z + other.z}; }
  [[nodiscard]] Vec2 centre() const {
    return {static_cast<float>(x) + 0.5F, static_cast<float>(z) + 0.5F};
  }
  bool operator==(const Cell&) const = default;
};

/// The bit of a neighbour in a cell's walls.
constexpr unsigned bit_of(int x, int z) {
  const int place = ((z + 1) * 3) + x + 1;
  return 1U << (place > 4 ? place - 1 : place);
}

class Grid {
 public:
  static constexpr std::uint8_t wall = NavCosts::wall;

  /// Walkable cells of one row, with a wall at each end.
  struct Run {
    int first;
    int last;
    std::uint32_t region;
  };

  /// It is all wall.
  Grid(int columns, int rows);

  /// Sets costs, row by row. `find_regions` must follow.
  void write(const CellRect& area, std::span<const std::uint8_t> costs);
  void find_regions();

  [[nodiscard]] const CellRect& inside() const { return inside_; }
  /// With the ring.
  [[nodiscard]] std::size_t size() const { return costs_.size(); }
  [[nodiscard]] std::uint32_t index_of(Cell cell) const {
    return static_cast<std::uint32_t>((cell.z * stride_) + cell.x);
  }
  [[nodiscard]] Cell cell_at(std::uint32_t index) const {
    return {static_cast<int>(index) % stride_, static_cast<int>(index) / stride_};
  }
  /// The nearest, which may be of the ring.
  [[nodiscard]] Cell cell_of(Vec2 point) const {
    return {static_cast<int>(std::clamp(point.x, 0.F, static_cast<float>(inside_.right()))),
            static_cast<int>(std::clamp(point.y, 0.F, static_cast<float>(inside_.bottom())))};
  }

  [[nodiscard]] std::uint8_t cost(Cell cell) const { return costs_[index_of(cell)]; }
  /// Without the ring.
  [[nodiscard]] std::span<const std::uint8_t> costs_of(int row) const {
    return {&costs_[index_of({1, row})], static_cast<std::size_t>(inside_.columns)};
  }
  [[nodiscard]] bool is_wall(Cell cell) const { return cost(cell) == wall; }
  /// Which of its eight neighbours are walls.
  [[nodiscard]] unsigned walls_of(std::uint32_t index) const { return walls_[index]; }
  [[nodiscard]] std::span<const std::uint8_t> all_walls() const { return walls_; }
  /// Whether a walkable neighbour has another cost.
  [[nodiscard]] bool is_uneven(Cell cell) const;
  [[nodiscard]] bool has_costs() const { return costly_cells_ != 0; }

  /// The first cell in a straight direction at which a search must look round: a wall, one that is
  /// uneven, or one just past the end of a wall beside it.
  [[nodiscard]] Cell jump(Cell from, Cell way) const {
    if (way.z == 0) {
      return {
          way.x > 0 ? stops_[0].next(from.z, from.x + 1) : stops_[1].previous(from.z, from.x - 1),
          from.z};
    }
    return {from.x, way.z > 0 ? stops_[2].next(from.x, from.z + 1)
                              : stops_[3].previous(from.x, from.z - 1)};
  }

  /// Whether a square of this half side touches no wall on its way.
  [[nodiscard]] bool is_clear(Vec2 from, Vec2 to, float half_side) const;
  /// The length of a clear line, with each cell's part times its cost.
  [[nodiscard]] float cost_along(Vec2 from, Vec2 to) const;

  [[nodiscard]] std::span<const Run> runs_of(int row) const {
    const auto index = static_cast<std::size_t>(row);
    return std::span(runs_).subspan(first_runs_[index],
                                    first_runs_[index + 1] - first_runs_[index]);
  }
  /// It must be walkable.
  [[nodiscard]] std::uint32_t region_of(Cell cell) const;
  /// The nearest walkable cell, in `region` unless that is `none`.
  [[nodiscard]] std::optional<Cell> nearest(Vec2 point, std::uint32_t region) const;

 private:
  void derive(Cell cell);

  CellRect inside_;
  int stride_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint8_t> walls_;
  std::size_t costly_cells_ = 0;
  BitLines wall_rows_;
  BitLines wall_columns_;
  /// Towards +x, -x, +z and -z.
  std::array<BitLines, 4> stops_;
  std::vector<Run> runs_;
  /// By row, and one more.
  std::vector<std::size_t> first_runs_;
};

}  // namespace orrery::navigation::detail
