#include "grid/grid_builder.hpp"

#include "ground/digest.hpp"

namespace orrery::navigation::detail {
namespace {

std::unique_ptr<GridGround> make_ground(const GridLayout& layout, int span) {
  auto ground = std::make_unique<GridGround>(to_xz(layout.origin), layout.cell, layout.columns,
                                             layout.rows, span);
  ground->id = static_cast<std::uint32_t>(
      digest(to_xz(layout.origin), layout.cell, layout.columns, layout.rows, span));
  return ground;
}

}  // namespace

GridBuilder::GridBuilder(const GridLayout& layout)
    : layout_(layout),
      tile_grid_{0, 0, ((layout.columns - 1) / NavCosts::tile_side) + 1,
                 ((layout.rows - 1) / NavCosts::tile_side) + 1},
      tiles_(tile_grid_.size()) {
  grounds_[1] = make_ground(layout, 1);
}

CellRect GridBuilder::cells_of(int column, int row) const {
  constexpr int side = NavCosts::tile_side;
  return CellRect{(column * side) + 1, (row * side) + 1, side, side}.within(
      grounds_[1]->grid.inside());
}

std::size_t GridBuilder::update(const NavCosts& costs, std::span<const Footprint> obstacles) {
  for (const Footprint& obstacle : obstacles) {
    obstacle.each_run(to_xz(layout_.origin), layout_.cell * NavCosts::tile_side, tile_grid_.columns,
                      tile_grid_.rows, 0, [&](int row, int first, int last) {
                        for (int column = first; column <= last; ++column) {
                          tiles_[tile_grid_.index_of(column, row)].obstacles.push_back(&obstacle);
                        }
                      });
  }

  std::vector<CellRect> changed;
  std::vector<std::uint8_t> composed;
  for (int index = 0; Tile & tile : tiles_) {
    const int row = index / tile_grid_.columns;
    const int column = index++ % tile_grid_.columns;
    const auto found = costs.tiles_.find({row, column});
    const NavCosts::Tile* written = found != costs.tiles_.end() ? &found->second : nullptr;
    std::uint64_t sources = written != nullptr ? written->fingerprint : 0;
    for (const Footprint* obstacle : tile.obstacles) {
      sources += obstacle->fingerprint;
    }
    if (std::exchange(tile.sources, sources) != sources || tile.fingerprint == 0) {
      const CellRect cells = cells_of(column, row);
      compose(cells, written, tile, composed);
      const std::uint64_t fingerprint =
          digest_bytes(digest(cells, grounds_[1]->id), std::as_bytes(std::span(composed))) | 1U;
      if (std::exchange(tile.fingerprint, fingerprint) != fingerprint) {
        grounds_[1]->grid.write(cells, composed);
        changed.push_back(cells);
      }
    }
    tile.obstacles.clear();
  }

  pass_on(changed);
  return changed.size();
}

void GridBuilder::pass_on(std::span<const CellRect> changed) {
  for (int span = 1; span <= GridGround::max_span && !changed.empty(); ++span) {
    if (const auto& ground = grounds_[static_cast<std::size_t>(span)]) {
      for (const CellRect& cells : span > 1 ? changed : changed.first(0)) {
        widen(cells, span, ground->grid);
      }
      ground->grid.find_regions();
    }
  }
}

void GridBuilder::compose(const CellRect& cells, const NavCosts::Tile* written, const Tile& tile,
                          std::vector<std::uint8_t>& costs) const {
  const CellRect whole = grounds_[1]->grid.inside();
  const CellRect square{cells.left, cells.top, NavCosts::tile_side, NavCosts::tile_side};
  costs.clear();
  for (int z = cells.top; z < cells.bottom(); ++z) {
    for (int x = cells.left; x < cells.right(); ++x) {
      const bool open = layout_.map == nullptr || layout_.map->walkable[whole.index_of(x, z)];
      const std::uint8_t plain = open ? 1 : Grid::wall;
      const auto cost = static_cast<std::uint8_t>(
          written != nullptr ? written->costs[square.index_of(x, z)] : NavCosts::unset);
      costs.push_back(cost != NavCosts::unset ? cost : plain);
    }
  }
  for (const Footprint* obstacle : tile.obstacles) {
    obstacle->each_run(grounds_[1]->area_of(cells).low, layout_.cell, cells.columns, cells.rows,
                       Footprint::graze, [&](int row, int first, int last) {
                         std::fill_n(&costs[cells.index_of(cells.left + first, cells.top + row)],
                                     last - first + 1, Grid::wall);
                       });
  }
}

void GridBuilder::widen(const CellRect& cells, int span, Grid& wide) const {
  const Grid& narrow = grounds_[1]->grid;
  const CellRect area = CellRect{cells.left - span + 1, cells.top - span + 1,
                                 cells.columns + span - 1, cells.rows + span - 1}
                            .within(narrow.inside());
  const CellRect under{area.left, area.top, area.columns, area.rows + span - 1};
  // The greatest along x, and then of those along z.
  std::vector<std::uint8_t> costs(under.size(), Grid::wall);
  for (int z = under.top; z < std::min(under.bottom(), narrow.inside().bottom()); ++z) {
    for (int x = under.left; x < under.right(); ++x) {
      std::uint8_t most = 0;
      for (int offset = 0; offset < span && most != Grid::wall; ++offset) {
        most = std::max(most, narrow.cost({x + offset, z}));
      }
      costs[under.index_of(x, z)] = most;
    }
  }
  for (int z = area.top; z < area.bottom(); ++z) {
    for (int offset = 1; offset < span; ++offset) {
      for (int x = area.left; x < area.right(); ++x) {
        std::uint8_t& most = costs[under.index_of(x, z)];
        most = std::max(most, costs[under.index_of(x, z + offset)]);
      }
    }
  }
  wide.write(area, costs);
}

const GridGround& GridBuilder::ground(int span) const {
  const auto index = static_cast<std::size_t>(span);
  if (span > 1) {
    std::call_once(built_[index], [&] {
      auto ground = make_ground(layout_, span);
      widen(ground->grid.inside(), span, ground->grid);
      ground->grid.find_regions();
      grounds_[index] = std::move(ground);
    });
  }
  return *grounds_[index];
}

void GridBuilder::list_patches(std::vector<Patch>& patches) const {
  for (int index = 0; const Tile& tile : tiles_) {
    const CellRect cells = cells_of(index % tile_grid_.columns, index / tile_grid_.columns);
    patches.push_back({tile.fingerprint, grounds_[1]->area_of(cells)});
    ++index;
  }
}

}  // namespace orrery::navigation::detail
