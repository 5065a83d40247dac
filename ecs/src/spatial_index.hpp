// Keeps a PointTree equal to the positions of the entities that pass a filter.
#pragma once

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/detail/point_tree.hpp>

namespace orrery::detail {

class SpatialIndex {
 public:
  /// The filter must require Position.
  SpatialIndex(Storage& storage, const Filter& filter);

  /// Catches up with the world. It may run beside jobs that do not write the indexed positions.
  void refresh();

  [[nodiscard]] const Filter& filter() const { return filter_; }
  [[nodiscard]] const PointTree& tree() const { return tree_; }

 private:
  void rebuild();

  Filter filter_;
  ComponentId position_;
  /// By component: whether a change to it can affect the index.
  std::vector<std::uint8_t> relevant_;
  ChangeTracker tracker_;
  PointTree tree_;
};

}  // namespace orrery::detail
