// Keeps a world's grid up to date: its map, then its NavCosts over that, and its obstacles over
// both. Only the tiles whose sources have changed are written again.
#pragma once

#include <memory>
#include <mutex>

#include "grid/grid_ground.hpp"
#include "ground/footprint.hpp"

namespace orrery::navigation::detail {

struct GridLayout {
  Vec3 origin{};
  float cell = 1;
  int columns = 0;
  int rows = 0;
  /// Null if all is walkable.
  const GridMap* map = nullptr;

  bool operator==(const GridLayout&) const = default;
};

class GridBuilder {
 public:
  explicit GridBuilder(const GridLayout& layout);

  static std::uint64_t fingerprint_of(const NavCosts& costs) { return costs.fingerprint_; }

  /// Gives how many tiles it has written.
  std::size_t update(const NavCosts& costs, std::span<const Footprint> obstacles);
  void list_patches(std::vector<Patch>& patches) const;

  [[nodiscard]] const GridLayout& layout() const { return layout_; }
  /// The ground for agents that are so many cells wide. Any thread may ask, and the first builds
  /// it.
  [[nodiscard]] const GridGround& ground(int span) const;

 private:
  struct Tile {
    std::uint64_t sources = 0;
    /// Of its costs. It is 0 until it is written.
    std::uint64_t fingerprint = 0;
    std::vector<const Footprint*> obstacles;
  };

  [[nodiscard]] CellRect cells_of(int column, int row) const;
  void compose(const CellRect& cells, const NavCosts::Tile* written, const Tile& tile,
               std::vector<std::uint8_t>& costs) const;
  /// Brings the wider grounds, and the regions of all, up to date.
  void pass_on(std::span<const CellRect> changed);
  /// Writes the cells of a wider ground that these of the narrowest are under.
  void widen(const CellRect& cells, int span, Grid& wide) const;

  GridLayout layout_;
  CellRect tile_grid_;
  std::vector<Tile> tiles_;
  // By span.
  mutable std::array<std::unique_ptr<GridGround>, GridGround::max_span + 1> grounds_;
  mutable std::array<std::once_flag, GridGround::max_span + 1> built_;
};

}  // namespace orrery::navigation::detail
