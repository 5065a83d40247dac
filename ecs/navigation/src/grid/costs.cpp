#include <orrery/navigation/costs.hpp>
#include <orrery/navigation/ground.hpp>

#include "ground/digest.hpp"

namespace orrery::navigation {
namespace {

void require_cell(std::int64_t column, std::int64_t row) {
  if (column < 0 || row < 0 || column >= NavGrid::max_side || row >= NavGrid::max_side) {
    throw Error("no grid has column " + std::to_string(column) + " and row " + std::to_string(row) +
                ": each must be from 0 to " + std::to_string(NavGrid::max_side - 1));
  }
}

std::size_t index_in_tile(int column, int row, int side) {
  const int index = (row % side * side) + (column % side);
  return static_cast<std::size_t>(index);
}

}  // namespace

void NavCosts::set(int column, int row, std::uint8_t cost) {
  const std::uint8_t old = at(column, row);
  if (cost == old) {
    return;
  }
  const auto term = [&](std::uint8_t value) {
    return value != unset ? detail::digest(column, row, value) : 0;
  };
  Tile& tile = tiles_[{row / tile_side, column / tile_side}];
  tile.costs[index_in_tile(column, row, tile_side)] = static_cast<char>(cost);
  const std::uint64_t difference = term(cost) - term(old);
  tile.fingerprint += difference;
  fingerprint_ += difference;
}

void NavCosts::fill(int column, int row, int columns, int rows, std::uint8_t cost) {
  if (columns <= 0 || rows <= 0) {
    return;
  }
  require_cell(column, row);
  require_cell(std::int64_t{column} + columns - 1, std::int64_t{row} + rows - 1);
  for (int z = row; z < row + rows; ++z) {
    for (int x = column; x < column + columns; ++x) {
      set(x, z, cost);
    }
  }
}

std::uint8_t NavCosts::at(int column, int row) const {
  require_cell(column, row);
  const auto found = tiles_.find({row / tile_side, column / tile_side});
  const auto index = index_in_tile(column, row, tile_side);
  return found != tiles_.end() ? static_cast<std::uint8_t>(found->second.costs[index]) : unset;
}

void NavCosts::save(ByteWriter& out) const {
  for (const auto& [place, tile] : tiles_) {
    if (tile.fingerprint != 0) {
      out.write(place, tile.costs);
    }
  }
}

void NavCosts::load(ByteReader& in, unsigned /*saved_version*/) {
  while (in.remaining() != 0) {
    std::pair<int, int> place;
    std::string costs;
    in.read(place, costs);
    require_cell(std::int64_t{place.second} * tile_side, std::int64_t{place.first} * tile_side);
    if (costs.size() != std::size_t{tile_side} * tile_side) {
      throw Error("a tile has the wrong size");
    }
    for (int index = 0; const char cost : costs) {
      set((place.second * tile_side) + (index % tile_side),
          (place.first * tile_side) + (index / tile_side), static_cast<std::uint8_t>(cost));
      ++index;
    }
  }
}

}  // namespace orrery::navigation
