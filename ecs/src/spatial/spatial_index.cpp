#include "spatial/spatial_index.hpp"

#include <algorithm>
#include <utility>

#include <orrery/ecs/transform.hpp>

namespace orrery::detail {
namespace {

Vec3 world_position(Location where) {
  if (where.has(built_in::parent)) {
    return ColumnCursor<const LocalToWorld>(*where.chunk, built_in::local_to_world)(where.row)
        .position();
  }
  return ColumnCursor<const Position>(*where.chunk, built_in::position)(where.row);
}

}  // namespace

SpatialIndex::SpatialIndex(Storage& storage, JobPool& pool, const Filter& filter)
    : pool_(&pool),
      filter_(filter),
      tracker_(storage, filter),
      written_(tracker_.selection().filter().inspected(storage.registry())),
      relevant_(Registry::max_components) {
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
  follow_log(*changes);
  for (const ComponentId component : written_) {
    follow_writes(component);
  }
}

template <class Fill>
void SpatialIndex::apply(std::size_t jobs, const Fill& fill) {
  // Waking a thread is worth it only for a good many.
  const bool shared = pool_->threads() > 1 && jobs >= 8;
  const std::size_t round = shared ? 256 : 2;
  for (std::size_t first = 0; first < jobs; first += round) {
    const std::size_t count = std::min(round, jobs - first);
    if (count * block_rows > updates_.size()) {
      updates_.resize(std::min(round, 2 * count) * block_rows);
    }
    const auto updates = std::span(updates_).first(count * block_rows);
    const auto fill_block = [&](std::size_t job, unsigned /*lane*/) {
      const auto block = updates.subspan(job * block_rows, block_rows);
      std::ranges::fill(block.subspan(fill(first + job, block)), PointTree::no_update);
    };
    if (shared) {
      pool_->parallel_for(count, fill_block);
      tree_.apply(updates, *pool_);
      continue;
    }
    for (std::size_t job = 0; job < count; ++job) {
      fill_block(job, 0);
    }
    tree_.apply(updates);
  }
}

void SpatialIndex::follow_log(std::span<const Change> changes) {
  const EntityTable& entities = tracker_.selection().storage().entities();
  logged_bits_.resize((entities.indices() / 64) + 1);
  logged_.clear();
  if (changes.size() > logged_.capacity()) {
    logged_.reserve(2 * changes.size());
  }
  for (const Change& change : changes) {
    if (change.component == no_component || relevant_[change.component] != 0) {
      const std::uint32_t index = change.entity.index();
      const std::uint64_t bit = std::uint64_t{1} << (index % 64);
      if (std::uint64_t& word = logged_bits_[index / 64];
          (std::exchange(word, word | bit) & bit) == 0) {
        logged_.push_back(index);
      }
    }
  }
  for (const std::uint32_t index : logged_) {
    logged_bits_[index / 64] = 0;
  }
  apply((logged_.size() + block_rows - 1) / block_rows, [&](std::size_t job,
                                                            std::span<PointTree::Update> updates) {
    auto indices = std::span(logged_).subspan(job * block_rows);
    indices = indices.first(std::min(indices.size(), updates.size()));
    for (const std::uint32_t index : indices) {
      entities.prefetch({index, 0});
    }
    for (const std::uint32_t index : indices) {
      if (const Location where = entities.locate(entities.at(index)); where.chunk != nullptr) {
        prefetch(where.find(built_in::position));
      }
    }
    std::ranges::transform(indices, updates.begin(), [&](std::uint32_t index) {
      return update_for(entities.at(index), entities.locate(entities.at(index)));
    });
    return indices.size();
  });
}

void SpatialIndex::follow_writes(ComponentId component) {
  const std::span<const Rows> blocks = tracker_.written_rows(component);
  apply(blocks.size(), [&](std::size_t job, std::span<PointTree::Update> updates) -> std::size_t {
    const Rows& rows = blocks[job];
    if (component == built_in::local_to_world && !rows.chunk->archetype->has(built_in::parent)) {
      return 0;
    }
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      updates[row - rows.begin] = update_for(rows.chunk->entities[row], {rows.chunk, row});
    }
    return rows.end - rows.begin;
  });
}

PointTree::Update SpatialIndex::update_for(Entity entity, Location where) const {
  const bool present = where.chunk != nullptr && tracker_.selection().matches(where);
  return {{present ? world_position(where) : Vec3{}, entity}, present};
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
