#include "spatial_index.hpp"

#include <orrery/ecs/position.hpp>

namespace orrery::detail {

using Positions = ColumnCursor<const Position>;

SpatialIndex::SpatialIndex(Storage& storage, const Filter& filter)
    : filter_(filter),
      position_(storage.registry().id_of(component_type<Position>)),
      relevant_(Registry::max_components),
      tracker_(storage, filter) {
  for (const auto& components : {filter.all, filter.none, {storage.prefab_tag()}}) {
    for (const ComponentId component : components) {
      relevant_[component] = 1;
    }
  }
}

void SpatialIndex::refresh() {
  const auto changes = tracker_.advance();
  if (!changes) {
    rebuild();
    return;
  }
  for (const Change& change : *changes) {
    if (change.component != no_component && relevant_[change.component] == 0) {
      continue;
    }
    const Location where = tracker_.selection().locate(change.entity);
    if (where.chunk != nullptr) {
      tree_.put(change.entity, Positions(*where.chunk, position_)(where.row));
    } else {
      tree_.erase(change.entity);
    }
  }
  for (const Rows& rows : tracker_.written_rows(position_)) {
    const Positions positions(*rows.chunk, position_);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      tree_.put(rows.chunk->entities[row], positions(row));
    }
  }
}

void SpatialIndex::rebuild() {
  std::vector<PointTree::Point> points;
  for (const Rows& rows : tracker_.all_rows()) {
    const Positions positions(*rows.chunk, position_);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      points.push_back({positions(row), rows.chunk->entities[row]});
    }
  }
  tree_.assign(std::move(points));
}

}  // namespace orrery::detail
