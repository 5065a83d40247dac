// The areas of the entities whose boxes are larger than a cell. Each has one of its own, which is
// the ground under its box and moves with it. So the entity stays in one region however it moves,
// and the views that it comes to, or leaves, take up or drop that region's stream.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "replication/projected_box.hpp"
#include "replication/region.hpp"

namespace orrery::server {

/// Its const calls may run side by side.
class LargeAreas {
 public:
  /// A region has moved, or with no `before`, has been added or retired.
  struct Change {
    /// They have all that is near either box.
    CellRange cells;
    RegionIndex region;
    std::optional<ProjectedBox> before;
    ProjectedBox now;
  };

  [[nodiscard]] std::size_t size() const { return areas_.size(); }

  /// Makes the entity's area, or moves it unless it is near the box. There is another for each
  /// audience, or an empty stream would show the old audience where the entity goes.
  Area place(Entity entity, const Viewers& viewers, const ProjectedBox& box);
  /// Call it when its last region has been freed.
  void remove(const Area& area);

  [[nodiscard]] const ProjectedBox& box_of(const Area& area) const {
    return areas_[area.large_index()].box;
  }
  [[nodiscard]] RegionsByKey& regions_of(const Area& area) {
    return areas_[area.large_index()].regions;
  }
  /// Adds the regions of the areas that are near these cells. It looks at every area.
  void find_near(const CellRange& range, std::vector<RegionIndex>& found) const;

  void start_update() { changes_.clear(); }
  /// The region has been added or retired.
  void announce(const Area& area, RegionIndex region);
  /// Since the update started.
  [[nodiscard]] std::span<const Change> changes() const { return changes_; }

 private:
  using Key = std::pair<Entity, Viewers>;

  struct LargeArea {
    Key key;
    ProjectedBox box;
    RegionsByKey regions{};
  };

  // By index. The cells that are near each box are apart from the rest, to be searched quickly.
  std::vector<LargeArea> areas_;
  std::vector<CellRange> cells_;

  std::vector<std::size_t> free_indices_;
  std::map<Key, std::size_t> indices_;
  std::vector<Change> changes_;
};

}  // namespace orrery::server
