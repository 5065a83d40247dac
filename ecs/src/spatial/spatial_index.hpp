// Keeps a PointTree equal to the world positions of the entities that pass a filter.
#pragma once

#include <vector>

#include <orrery/ecs/detail/change_tracker.hpp>

#include "spatial/point_tree.hpp"

namespace orrery::detail {

class SpatialIndex {
 public:
  /// The filter must require Position.
  SpatialIndex(Storage& storage, JobPool& pool, const Filter& filter);

  /// Catches up with the world. It may run beside jobs that write nothing that it reads.
  void refresh();

  [[nodiscard]] std::vector<Access> reads() const;
  [[nodiscard]] const Filter& filter() const { return filter_; }
  [[nodiscard]] const PointTree& tree() const { return tree_; }

 private:
  void rebuild();
  void follow_log(std::span<const Change> changes);
  void follow_writes(ComponentId component);
  /// `fill(job, updates)` gives up to a block's worth for each job. It returns how many.
  template <class Fill>
  void apply(std::size_t jobs, const Fill& fill);
  [[nodiscard]] PointTree::Update update_for(Entity entity, Location where) const;

  JobPool* pool_;
  Filter filter_;
  ChangeTracker tracker_;
  /// The components that a job can write to change the index.
  Filter::Ids written_;
  /// By component: whether a change to it can affect the index.
  std::vector<std::uint8_t> relevant_;
  /// The indices of the entities in the log, each once, and a bit for each of those.
  std::vector<std::uint32_t> logged_;
  std::vector<std::uint64_t> logged_bits_;
  std::vector<PointTree::Update> updates_;
  PointTree tree_;
};

}  // namespace orrery::detail
