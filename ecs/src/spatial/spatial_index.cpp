#include "spatial/spatial_index.hpp"

#include <orrery/ecs/transform.hpp>

namespace orrery::detail {
namespace {

constexpr std::size_t updates_per_batch = 256;

Vec3 world_position(Location where) {
  if (where.has(built_in::parent)) {
    return ColumnCursor<const LocalToWorld>(*where.chunk, built_in::local_to_world)(where.row)
        .position();
  }
  return ColumnCursor<const Position>(*where.chunk, built_in::position)(where.row);
}

}  // namespace

SpatialIndex::SpatialIndex(Storage& storage, const Filter& filter)
    : filter_(filter),
      tracker_(storage, filter),
      written_(tracker_.selection().filter().inspected(storage.registry())),
      relevant_(Registry::max_components) {
  updates_.reserve(updates_per_batch);
  written_.insert(written_.end(), {built_in::position, built_in::local_to_world});
  const Filter& settled = tracker_.selection().filter();
  std::vector<Filter::Ids> lists = settled.any;
  lists.insert(lists.end(), {settled.has, settled.lacks, written_, {built_in::parent}});
  for (const Filter::Ids& components : lists) {
    for (const ComponentId component : components) {
      relevant_[component] = 1;
    }
  }
}

std::vector<Access> SpatialIndex::reads() const {
  const Selection& selection = tracker_.selection();
  std::vector<Access> accesses;
  for (const ComponentId component : written_) {
    const ComponentType* type = selection.storage().registry().types()[component];
    accesses.push_back({type, type->name, false, selection.filter()});
  }
  return accesses;
}

void SpatialIndex::refresh() {
  const auto changes = tracker_.advance();
  if (!changes) {
    rebuild();
    return;
  }
  const EntityTable& entities = tracker_.selection().storage().entities();
  Entity last;
  for (const Change& change : *changes) {
    if (change.entity != last &&
        (change.component == no_component || relevant_[change.component] != 0)) {
      last = change.entity;
      update(last, entities.locate(last));
    }
  }
  for (const ComponentId component : written_) {
    for (const Rows& rows : tracker_.written_rows(component)) {
      if (component == built_in::local_to_world && !rows.chunk->archetype->has(built_in::parent)) {
        continue;
      }
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        update(rows.chunk->entities[row], {rows.chunk, row});
      }
    }
  }
  flush();
}

void SpatialIndex::update(Entity entity, Location where) {
  if (where.chunk != nullptr && tracker_.selection().matches(where)) {
    updates_.push_back({{world_position(where), entity}, true});
  } else {
    updates_.push_back({{{}, entity}, false});
  }
  if (updates_.size() == updates_per_batch) {
    flush();
  }
}

void SpatialIndex::flush() {
  tree_.apply(updates_);
  updates_.clear();
}

void SpatialIndex::rebuild() {
  std::vector<PointTree::Point> points;
  for (const Rows& rows : tracker_.all_rows()) {
    tracker_.selection().each_run(rows, [&](const Rows& run) {
      for (std::uint32_t row = run.begin; row < run.end; ++row) {
        points.push_back({world_position({run.chunk, row}), run.chunk->entities[row]});
      }
    });
  }
  tree_.assign(points);
}

}  // namespace orrery::detail
