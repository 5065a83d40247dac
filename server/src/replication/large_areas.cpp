#include "replication/large_areas.hpp"

namespace orrery::server {

Area LargeAreas::place(Entity entity, const Viewers& viewers, const ProjectedBox& box) {
  const auto [found, is_new] = indices_.try_emplace({entity, viewers}, areas_.size());
  auto& [key, index] = *found;
  const CellRange cells = box.cells(ProjectedBox::slack);
  if (is_new && free_indices_.empty()) {
    areas_.push_back({key, box});
    cells_.push_back(cells);
  } else if (is_new) {
    index = free_indices_.back();
    free_indices_.pop_back();
    areas_[index] = {key, box};
    cells_[index] = cells;
  } else if (LargeArea& area = areas_[index]; !area.box.is_near(box)) {
    for (const auto& [region_key, region] : area.regions) {
      changes_.push_back({cells.joined_with(cells_[index]), region, area.box, box});
    }
    area.box = box;
    cells_[index] = cells;
  }
  return Area::large(index);
}

void LargeAreas::remove(const Area& area) {
  const std::size_t index = area.large_index();
  indices_.erase(areas_[index].key);
  cells_[index] = {};
  free_indices_.push_back(index);
}

void LargeAreas::find_near(const CellRange& range, std::vector<RegionIndex>& found) const {
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    if (range.overlaps(cells_[index]) && areas_[index].box.is_near(range)) {
      for (const auto& [key, region] : areas_[index].regions) {
        found.push_back(region);
      }
    }
  }
}

void LargeAreas::announce(const Area& area, RegionIndex region) {
  changes_.push_back({cells_[area.large_index()], region, std::nullopt, box_of(area)});
}

}  // namespace orrery::server
