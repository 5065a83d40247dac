// Walls and costs that code writes over a grid. They are a resource, so they are saved with the
// world:
//
//   void flood(Resource<NavCosts> costs) { costs->fill(10, 0, 4, 64, 5); }
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <orrery/ecs/resource.hpp>

namespace orrery::navigation {

namespace detail {
class GridBuilder;
}

/// A resource that holds a cost for each cell of the NavGrid. A cost from 1 to 254 is how many
/// metres of plain ground a metre of the cell is worth when paths are chosen. It slows nobody down.
///
/// The functions throw Error for a column or a row that is negative, or NavGrid::max_side or more.
class NavCosts {
 public:
  /// The cost that leaves a cell as the grid's map has it.
  static constexpr std::uint8_t unset = 0;
  /// The cost of a cell that no agent can enter.
  static constexpr std::uint8_t wall = 255;

  /// Sets the cost of one cell.
  void set(int column, int row, std::uint8_t cost);
  /// Sets the cost of a rectangle of `columns` by `rows` cells, whose lowest cell is (column, row).
  void fill(int column, int row, int columns, int rows, std::uint8_t cost);
  /// Returns the cost that was written for a cell, or `unset`. It does not look at the grid's map.
  [[nodiscard]] std::uint8_t at(int column, int row) const;

  /// The resource's name in saves.
  static constexpr std::string_view resource = "navigation.costs";
  /// The version of the format that `save` writes.
  static constexpr unsigned version = 1;
  /// Writes the costs, as every Resource must. The world calls it.
  void save(ByteWriter& out) const;
  /// Reads what `save` wrote, as every Resource must. The world calls it.
  void load(ByteReader& in, unsigned saved_version);

 private:
  friend detail::GridBuilder;

  static constexpr int tile_side = 32;

  struct Tile {
    std::string costs = std::string(std::size_t{tile_side} * tile_side, unset);
    /// A sum over the cells that are set.
    std::uint64_t fingerprint = 0;
  };

  /// By row and column of tiles.
  std::map<std::pair<int, int>, Tile> tiles_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace orrery::navigation
