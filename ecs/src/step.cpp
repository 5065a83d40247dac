#include "step.hpp"

#include <algorithm>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/position.hpp>

namespace orrery::detail {
namespace {

class RefreshIndex final : public System {
 public:
  explicit RefreshIndex(SpatialIndex& index) : index_(&index) {}
  [[nodiscard]] bool per_entity() const override { return false; }
  void run_baseline(const Task& /*task*/) const override { index_->refresh(); }

 private:
  SpatialIndex* index_;
};

// Whole blocks, so that no two pieces share a version; enough pieces to balance the threads; and
// no dependence on how many threads there are.
std::uint32_t rows_per_piece(std::size_t rows) {
  constexpr std::size_t wanted_pieces = 32;
  constexpr std::size_t most_blocks = 128;
  const std::size_t blocks =
      std::clamp<std::size_t>(rows / wanted_pieces / block_rows, 1, most_blocks);
  return static_cast<std::uint32_t>(blocks) * block_rows;
}

}  // namespace

Step::Step(Workspace& workspace, const SystemDefinition& definition)
    : workspace_(&workspace), name_(definition.name), commands_(workspace.lanes) {
  system_ = definition.make(*this);
  if (system_->per_entity()) {
    if (filter_.excludes(filter_)) {
      fail("both requires and excludes a component, so it can never run");
    }
    claim_columns();
    selection_.emplace(workspace.world.storage(), filter_);
  }
}

Step::Step(Workspace& workspace, SpatialIndex& index, std::string name)
    : workspace_(&workspace),
      name_(std::move(name)),
      accesses_{{&component_type<Position>, false, index.filter()}, {&index, true, {}}},
      system_(std::make_unique<RefreshIndex>(index)) {}

ComponentId Step::column(const ComponentType& type, bool writes) {
  const ComponentId component = registry().id_of(type);
  if (std::ranges::count(columns_, component, &std::pair<ComponentId, bool>::first) != 0) {
    fail("takes " + std::string(type.name) + " twice");
  }
  columns_.emplace_back(component, writes);
  filter_.all.push_back(component);
  prefetcher_.add_column(component);
  return component;
}

// A column's rows are known only once every parameter has added to the filter.
void Step::claim_columns() {
  for (const auto& [component, writes] : columns_) {
    const ComponentType& type = *registry().types()[component];
    const Access own{&type, writes, filter_};
    if (std::ranges::any_of(accesses_,
                            [&](const Access& other) { return own.conflicts_with(other); })) {
      fail("writes " + std::string(type.name) +
           " and also looks it up on entities that it may be writing: give the Lookup a With<T> "
           "and the system a Without<T>, or write it with a command");
    }
    accesses_.push_back(own);
  }
}

const Selection& Step::lookup(const ComponentType& type, Filter filter) {
  accesses_.push_back({&type, false, filter});
  prefetcher_.add_lookup(registry().id_of(type));
  return lookups_.emplace_back(workspace_->world.storage(), std::move(filter));
}

const PointTree& Step::spatial_index(Filter filter) {
  auto& shared = workspace_->indexes;
  const auto found = std::ranges::find(shared, filter, &SpatialIndex::filter);
  SpatialIndex& index =
      found != shared.end() ? *found : shared.emplace_back(workspace_->world.storage(), filter);
  indexes_.push_back(&index);
  accesses_.push_back({&index, false, {}});
  return index.tree();
}

CommandBuffer& Step::commands() {
  takes_commands_ = true;
  return commands_;
}

KeyedRecords& Step::list_writer(const void* list, std::size_t value_size) {
  accesses_.push_back({list, true, {}});
  outputs_.push_back({KeyedRecords(workspace_->lanes), value_size, &workspace_->lists[list]});
  return outputs_.back().records;
}

std::vector<std::byte>& Step::list_reader(const void* list) {
  if (!workspace_->lists.contains(list)) {
    fail("takes a List that no earlier system writes: order it after one that has the ListWriter");
  }
  accesses_.push_back({list, true, {}});
  return workspace_->lists.at(list);
}

bool Step::conflicts_with(const Step& other) const {
  return std::ranges::find_first_of(accesses_, other.accesses_, &Access::conflicts_with) !=
         accesses_.end();
}

std::span<const Rows> Step::prepare() {
  World& world = workspace_->world;
  random_ = Random(world.settings().seed).fork(world.time().tick).fork(hash_name(name_));
  version_ = world.storage().next_version();
  for (Selection& lookup : lookups_) {
    lookup.refresh();
  }
  pieces_.clear();
  if (!selection_) {
    pieces_.push_back({nullptr, 0, 1});
    return pieces_;
  }
  const std::uint32_t size = rows_per_piece(selection_->count());
  for (const Archetype* archetype : selection_->refresh()) {
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; row += size) {
        pieces_.push_back({chunk.get(), row, std::min(row + size, chunk->count)});
      }
    }
  }
  return pieces_;
}

void Step::run(const Rows& rows, unsigned lane) const {
  for (const auto& [component, writes] : columns_) {
    if (writes) {
      rows.mark_written(component, version_);
    }
  }
  if (!prefetcher_.worthwhile()) {
    run_batch(rows, lane);
    return;
  }
  for (Rows batch = rows; batch.begin < rows.end; batch.begin = batch.end) {
    batch.end = std::min(batch.begin + LookupPrefetcher::batch_rows, rows.end);
    prefetcher_.prefetch(batch);
    run_batch(batch, lane);
  }
}

void Step::run_batch(const Rows& rows, unsigned lane) const {
  static constexpr Entity nobody;
  const Task task{rows, rows.chunk != nullptr ? rows.chunk->entities : &nobody, lane,
                  workspace_->world.time(), random_};
  try {
    if (workspace_->wide) {
      system_->run_wide(task);
    } else {
      system_->run_baseline(task);
    }
  } catch (...) {
    rethrow_named();
  }
  if (takes_commands_) {
    refuse_temporary_ids(rows);
  }
}

// A temporary id depends on the thread that made it, so one left in the world would make the state
// differ from run to run.
void Step::refuse_temporary_ids(const Rows& rows) const {
  const Registry& known = workspace_->world.storage().registry();
  for (const auto& [component, writes] : columns_) {
    for (const Leaf& leaf : known.leaves(component)) {
      if (!writes || leaf.type->kind != FieldKind::entity) {
        continue;
      }
      for (Location where{rows.chunk, rows.begin}; where.row < rows.end; ++where.row) {
        if (load<Entity>(where.find(component) + leaf.offset).generation() >=
            temporary_generation) {
          fail("wrote a temporary entity into " + std::string(known.types()[component]->name) +
               "." + leaf.path + ": store it with commands.set() instead");
        }
      }
    }
  }
}

void Step::finish() {
  for (ListOutput& output : outputs_) {
    for (const auto& record : output.records.sorted()) {
      const std::byte* value = output.records.bytes(record);
      output.list->insert(output.list->end(), value, value + output.value_size);
    }
    output.records.clear();
  }
}

std::size_t Step::play_commands() {
  try {
    return commands_.play(workspace_->world);
  } catch (...) {
    rethrow_named();
  }
}

void Step::discard() {
  commands_.clear();
  for (ListOutput& output : outputs_) {
    output.records.clear();
  }
}

void Step::fail(const std::string& problem) const {
  throw Error("system '" + name_ + "' " + problem);
}

void Step::rethrow_named() const {
  try {
    throw;
  } catch (const std::exception& error) {
    fail(std::string("failed: ") + error.what());
  } catch (...) {
    fail("threw something that is not a std::exception");
  }
}

}  // namespace orrery::detail
