#include "replication/region_grid.hpp"

#include <utility>

namespace orrery::server {
namespace {

CellRange cells_of_tile(Cell tile) { return Area{tile, true}.cells(); }

bool is_usual(const RegionKey& key) {
  return key.part == protocol::Part::main && key.admits({}) && !key.area.straddles();
}

bool is_in_one_tile(const CellRange& cells) { return tile_of(cells.low) == tile_of(cells.high); }

// A large box must shrink to half a cell to count as small again, which turning alone cannot do.
bool counts_as_large(const ProjectedBox& box, const Area& old) {
  return box.side() > (old.is_large ? 0.5 : 1);
}

}  // namespace

std::size_t RegionGrid::Tile::place_of(Cell cell) const {
  constexpr std::int32_t within = tile_side - 1;
  return merged() ? 0
                  : static_cast<std::size_t>(((cell.x & within) * tile_side) + (cell.z & within));
}

template <class Visit>
void RegionGrid::each_tile_in(const CellRange& range, Visit visit) {
  if (range.area() == 0) {
    return;
  }
  const CellRange corners{tile_of(range.low), tile_of(range.high)};
  if (corners.area() > static_cast<double>(tiles_.size()) * tile_side * tile_side) {
    for (auto& [corner, tile] : tiles_) {
      if (corners.contains(corner)) {
        visit(corner, tile);
      }
    }
    return;
  }
  for (std::int32_t x = corners.low.x; x <= corners.high.x; x += tile_side) {
    for (std::int32_t z = corners.low.z; z <= corners.high.z; z += tile_side) {
      if (const auto found = tiles_.find({x, z}); found != tiles_.end()) {
        visit(found->first, found->second);
      }
    }
  }
}

bool RegionGrid::may_merge() const {
  return !has_secrets_ && regions_.size() - free_indices_.size() >= regions_before_merging_;
}

RegionGrid::Tile& RegionGrid::tile_at(Cell cell) {
  const auto [found, is_new] = tiles_.try_emplace(tile_of(cell));
  if (is_new) {
    const auto cuts = [own = cells_of_tile(found->first)](const CellRange& view) {
      return view.cuts(own);
    };
    set_merged(found->second, cell != nowhere && may_merge() && std::ranges::none_of(views_, cuts));
  }
  return found->second;
}

void RegionGrid::set_merged(Tile& tile, bool merged) {
  tile.usual.assign(merged ? 1 : tile_side * tile_side, no_region);
  tile.uncut_for = 0;
  may_have_merged_tiles_ |= merged;
  for (const auto& [key, index] : tile.regions) {
    if (key.area.whole_tile != merged) {
      outdated_.push_back(index);
    }
  }
}

Area RegionGrid::area_of(Cell cell) {
  return tile_at(cell).merged() ? Area{tile_of(cell), true} : Area{cell};
}

Area RegionGrid::area_of(const ProjectedBox& box, const Area& old, Entity entity,
                         const Viewers& viewers) {
  if (!old.is_nowhere() && !old.is_large && suits(old, box) && is_current(old)) {
    return old;
  }
  if (counts_as_large(box, old)) {
    const Area area = large_areas_.place(entity, viewers, box);
    widen_extent({area, protocol::Part::main, viewers, {}});
    return area;
  }
  const CellRange cells = box.cells(0);
  if (const Area area = area_of(cells.low); area.cells().contains(cells)) {
    return area;
  }
  may_have_straddling_areas_ = true;
  return {.corner = cells.low,
          .two_wide = cells.high.x > cells.low.x,
          .two_deep = cells.high.z > cells.low.z};
}

bool RegionGrid::suits(const Area& area, const ProjectedBox& box) const {
  if (area.is_large) {
    return counts_as_large(box, area) && large_areas_.box_of(area).is_near(box);
  }
  const double margin = grid_.hysteresis() / grid_.side();
  const CellRange own = area.cells();
  const CellRange least = box.cells(-margin);
  return own.low.x <= least.low.x && own.low.z <= least.low.z && own.high.x >= least.high.x &&
         own.high.z >= least.high.z && (area.whole_tile || box.cells(margin).contains(own));
}

bool RegionGrid::is_current(const Area& area) const {
  if (area.is_large || (area.straddles() && !is_in_one_tile(area.cells()))) {
    return true;
  }
  return tiles_.at(tile_of(area.corner)).merged() == area.whole_tile;
}

RegionIndex RegionGrid::usual_region(Cell cell) const {
  const auto found = tiles_.find(tile_of(cell));
  return found != tiles_.end() ? found->second.usual[found->second.place_of(cell)] : no_region;
}

RegionIndex RegionGrid::with_room(const RegionKey& key) {
  if (key.area.is_large) {
    return with_room_among(large_areas_.regions_of(key.area), key);
  }
  Tile& tile = tile_at(key.area.corner);
  const std::size_t had = tile.regions.size();
  const RegionIndex index = with_room_among(tile.regions, key);
  const bool overflows = key.area.whole_tile && tile.merged() && tile.regions.size() > had &&
                         tile.regions.count(key) > 1;
  if (overflows && !has_secrets_) {
    set_merged(tile, false);
  }
  if (is_usual(key) && key.area.whole_tile == tile.merged()) {
    tile.usual[tile.place_of(key.area.corner)] = index;
  }
  return index;
}

// The one that is being filled is kept last among those with its key.
RegionIndex RegionGrid::with_room_among(RegionsByKey& regions, const RegionKey& key) {
  const auto [first, end] = regions.equal_range(key);
  const auto has_room = [this](const auto& entry) { return !regions_[entry.second].is_full(); };
  RegionIndex index = no_region;
  if (first != end && has_room(*std::prev(end))) {
    index = std::prev(end)->second;
  } else if (const auto other = std::find_if(first, end, has_room); other != end) {
    index = regions.insert(regions.extract(other))->second;
  } else {
    index = regions.emplace(key, make(key))->second;
  }
  if (std::exchange(regions_[index].retired, false)) {
    announce(index);
  }
  return index;
}

RegionIndex RegionGrid::make(const RegionKey& key) {
  auto index = static_cast<RegionIndex>(regions_.size());
  if (free_indices_.empty()) {
    regions_.emplace_back(key);
    footprints_.emplace_back();
  } else {
    index = free_indices_.back();
    free_indices_.pop_back();
    regions_[index] = Region(key);
  }
  footprints_[index] = {grid_.bounds_of(key.area)};
  announce(index);
  return index;
}

void RegionGrid::announce(RegionIndex index) {
  const RegionKey& key = regions_[index].key();
  widen_extent(key);
  if (key.area.is_large) {
    large_areas_.announce(key.area, index);
    return;
  }
  regions_[index].is_new = true;
  added_.push_back(index);
}

void RegionGrid::widen_extent(const RegionKey& key) {
  if (key.area.is_nowhere() || !key.admits({})) {
    return;
  }
  // Viewers frame the extent, so a sea with no end counts only with its centre.
  const Area area = key.area.is_large ? Area{large_areas_.box_of(key.area).centre()} : key.area;
  extent_ = extent_.area() == 0 ? area.cells() : extent_.joined_with(area.cells());
}

std::vector<Entity> RegionGrid::take_displaced() {
  std::vector<Entity> displaced;
  for (const RegionIndex index : std::exchange(outdated_, {})) {
    std::ranges::copy_if(regions_[index].members(), std::back_inserter(displaced),
                         [](Entity member) { return static_cast<bool>(member); });
  }
  return displaced;
}

void RegionGrid::add_view(const CellRange& cells, std::vector<Cell>& to_divide) {
  views_.push_back(cells);
  each_tile_in(cells, [&](Cell corner, Tile& tile) {
    if (tile.merged() && cells.cuts(cells_of_tile(corner))) {
      to_divide.push_back(corner);
    }
  });
}

void RegionGrid::divide(Cell tile) {
  const auto found = tiles_.find(tile);
  if (found == tiles_.end() || !found->second.merged()) {
    return;
  }
  if (has_secrets_) {
    divide_some(SIZE_MAX);
  } else {
    set_merged(found->second, false);
  }
}

void RegionGrid::divide_some(std::size_t most_displaced) {
  std::size_t displaced = 0;
  for (auto& [corner, tile] : tiles_) {
    if (displaced > most_displaced) {
      return;
    }
    if (tile.merged()) {
      set_merged(tile, false);
      for (const auto& [key, index] : tile.regions) {
        displaced += regions_[index].size();
      }
    }
  }
  may_have_merged_tiles_ = false;
}

void RegionGrid::remove_view(const CellRange& cells) {
  *std::ranges::find(views_, cells) = views_.back();
  views_.pop_back();
}

void RegionGrid::find_in(const CellRange& range, std::vector<RegionIndex>& found) {
  CellRange corners = range;
  if (may_have_straddling_areas_ && range.low != nowhere) {
    corners.low = {range.low.x - 1, range.low.z - 1};
  }
  each_tile_in(corners, [&](Cell /*corner*/, const Tile& tile) {
    for (const auto& [key, index] : tile.regions) {
      if (key.area.is_seen_by(range) && !regions_[index].retired) {
        found.push_back(index);
      }
    }
  });
}

void RegionGrid::start_update() {
  for (const RegionIndex index : added_) {
    regions_[index].is_new = false;
  }
  added_.clear();
  retired_.clear();
  large_areas_.start_update();
  if (has_secrets_ && may_have_merged_tiles_) {
    constexpr std::size_t most_displaced = 2048;
    divide_some(most_displaced);
  }
  if (++updates_ % patience == 0) {
    sweep();
    // Those past this many wait for the next sweep.
    constexpr std::size_t most_displaced = 16'384;
    merge_sparse_tiles(2, most_displaced);
  }
}

void RegionGrid::merge_at_once() {
  if (has_secrets_) {
    divide_some(SIZE_MAX);
  }
  merge_sparse_tiles(0, SIZE_MAX);
}

void RegionGrid::free_empty_regions() {
  for (RegionIndex index = 0; index < regions_.size(); ++index) {
    if (regions_[index].size() == 0 && !regions_[index].freed) {
      retire(index);
    }
  }
  sweep();
}

void RegionGrid::sweep() {
  extent_ = {};
  for (RegionIndex index = 0; index < regions_.size(); ++index) {
    Region& region = regions_[index];
    if (region.retired) {
      if (!region.held && !region.freed) {
        free(index);
      }
    } else if (region.size() != 0 || !std::exchange(region.idle, true)) {
      widen_extent(region.key());
    } else {
      retire(index);
    }
  }
}

void RegionGrid::retire(RegionIndex index) {
  regions_[index].retired = true;
  const Area& area = regions_[index].key().area;
  if (area.is_large) {
    large_areas_.announce(area, index);
    return;
  }
  retired_.push_back(index);
  std::ranges::replace(tile_at(area.corner).usual, index, no_region);
}

void RegionGrid::free(RegionIndex index) {
  const RegionKey key = regions_[index].key();
  RegionsByKey& regions =
      key.area.is_large ? large_areas_.regions_of(key.area) : tile_at(key.area.corner).regions;
  const auto is_this = [index](const auto& entry) { return entry.second == index; };
  regions.erase(std::find_if(regions.lower_bound(key), regions.end(), is_this));
  if (regions.empty() && key.area.is_large) {
    large_areas_.remove(key.area);
  } else if (regions.empty()) {
    tiles_.erase(tile_of(key.area.corner));
  }
  Region& remains = regions_[index] = Region(key);
  remains.retired = remains.freed = true;
  free_indices_.push_back(index);
}

void RegionGrid::merge_sparse_tiles(unsigned uncut_sweeps, std::size_t most_displaced) {
  if (!may_merge()) {
    return;
  }
  for (const CellRange& view : views_) {
    each_tile_in(view, [&](Cell corner, Tile& tile) {
      tile.uncut_for = view.cuts(cells_of_tile(corner)) ? 0 : tile.uncut_for;
    });
  }
  std::size_t displaced = 0;
  for (auto& [corner, tile] : tiles_) {
    if (tile.merged() || corner == nowhere || ++tile.uncut_for < uncut_sweeps ||
        displaced > most_displaced) {
      continue;
    }
    constexpr std::size_t sparse = Region::tile_capacity / 2;
    std::size_t members = 0;
    for (auto next = tile.regions.begin(); next != tile.regions.end() && members <= sparse;
         ++next) {
      members += regions_[next->second].size();
    }
    if (members <= sparse) {
      set_merged(tile, true);
      displaced += members;
    }
  }
}

}  // namespace orrery::server
