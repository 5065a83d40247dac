#include "replication/region_grid.hpp"

#include <utility>

namespace orrery::server {

void RegionGrid::start_update() {
  added_.clear();
  retired_.clear();
  if (++updates_ % patience == 0) {
    sweep();
  }
}

void RegionGrid::sweep() {
  extent_ = {};
  for (auto cell = cells_.begin(); cell != cells_.end();) {
    Regions& regions = cell->second;
    for (auto entry = regions.begin(); entry != regions.end();) {
      Region& region = entry->second;
      if (region.retired && !region.held) {
        free_indices_.push_back(region.index());
        entry = regions.erase(entry);
        continue;
      }
      if (region.size() != 0 || !std::exchange(region.idle, true)) {
        widen_extent(region.key());
      } else if (!std::exchange(region.retired, true)) {
        retired_.push_back(&region);
      }
      ++entry;
    }
    cell = regions.empty() ? cells_.erase(cell) : std::next(cell);
  }
}

Region& RegionGrid::at(const RegionKey& key) {
  Regions& regions = cells_[key.cell];
  auto found = regions.find(key);
  const bool is_new = found == regions.end();
  if (is_new) {
    if (free_indices_.empty()) {
      free_indices_.push_back(index_end_++);
    }
    found = regions.try_emplace(key, key, free_indices_.back(), grid_.bounds_of(key.cell)).first;
    free_indices_.pop_back();
  }
  Region& region = found->second;
  if (std::exchange(region.retired, false) || is_new) {
    added_.push_back(&region);
    widen_extent(key);
  }
  return region;
}

void RegionGrid::widen_extent(const RegionKey& key) {
  if (key.cell == nowhere || !key.admits({})) {
    return;
  }
  const auto [low, high] = extent_.area() == 0 ? CellRange{key.cell, key.cell} : extent_;
  extent_ = {{std::min(low.x, key.cell.x), std::min(low.z, key.cell.z)},
             {std::max(high.x, key.cell.x), std::max(high.z, key.cell.z)}};
}

void RegionGrid::each_in(const CellRange& range, const std::function<void(Region&)>& visit) {
  const auto visit_all = [&](Regions& regions) {
    for (auto& [key, region] : regions) {
      if (!region.retired) {
        visit(region);
      }
    }
  };
  if (range.area() > static_cast<double>(cells_.size())) {
    for (auto& [cell, regions] : cells_) {
      if (range.contains(cell)) {
        visit_all(regions);
      }
    }
    return;
  }
  for (std::int32_t x = range.low.x; x <= range.high.x; ++x) {
    for (std::int32_t z = range.low.z; z <= range.high.z; ++z) {
      if (const auto found = cells_.find({x, z}); found != cells_.end()) {
        visit_all(found->second);
      }
    }
  }
}

}  // namespace orrery::server
