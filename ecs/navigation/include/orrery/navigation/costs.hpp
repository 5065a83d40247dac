// What code has written on the grid. It is a resource, so it is saved with the world:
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

/// A cost from 1 to 254 is how many metres of plain ground a metre of the cell is worth, when paths
/// are chosen. It slows nobody.
class NavCosts {
 public:
  /// The cell is as the grid's map has it.
  static constexpr std::uint8_t unset = 0;
  static constexpr std::uint8_t wall = 255;

  // These throw Error for a cell that no grid can have.
  void set(int column, int row, std::uint8_t cost);
  void fill(int column, int row, int columns, int rows, std::uint8_t cost);
  [[nodiscard]] std::uint8_t at(int column, int row) const;

  static constexpr std::string_view resource = "navigation.costs";
  static constexpr unsigned version = 1;
  void save(ByteWriter& out) const;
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
