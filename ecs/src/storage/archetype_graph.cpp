#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include <orrery/ecs/detail/archetype_graph.hpp>
#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/error.hpp>

#include "storage/chunk_pool.hpp"

namespace orrery::detail {
namespace {

// Shared values are compared by address. The order is only for look-up and reaches no result.
struct ColumnsLess {
  bool operator()(std::span<const Column> a, std::span<const Column> b) const {
    return std::ranges::lexicographical_compare(a, b, [](const Column& x, const Column& y) {
      return x.component != y.component ? x.component < y.component
                                        : std::less{}(x.constant, y.constant);
    });
  }
};

bool is_unused(const std::unique_ptr<Archetype>& archetype) {
  return archetype->size() == 0 && archetype->traits().shared_values;
}

bool is_copied_to_instances(const Column& column) {
  return !column.type->cleanup && !column.type->singleton && column.component != built_in::prefab &&
         column.component != built_in::child;
}

void start_key(std::string& key, ComponentId component) {
  key.assign(reinterpret_cast<const char*>(&component), sizeof component);
}

}  // namespace

struct ArchetypeGraph::Index {
  ChunkPool pool;
  std::map<std::span<const Column>, Archetype*, ColumnsLess> by_columns;
  /// By the component's id, followed by the packed value.
  std::unordered_map<std::string, AlignedBytes> shared_values;
  /// By the address of a shared value.
  std::unordered_map<const std::byte*, std::vector<Archetype*>> sharers;
  std::vector<Column> columns;
  std::string key;
};

ArchetypeGraph::ArchetypeGraph(const Registry& registry)
    : registry_(&registry), index_(std::make_unique<Index>()) {
  find_or_make({});
}

ArchetypeGraph::ArchetypeGraph(const Registry& registry, const ArchetypeGraph& original)
    : ArchetypeGraph(registry) {
  next_sweep_ = original.next_sweep_;
  for (const auto& archetype : original.archetypes_) {
    std::vector<Column> columns;
    for (const Column& column : archetype->columns()) {
      columns.push_back(make_column(column.component, column.constant));
    }
    find_or_make(columns).copy_rows_of(*archetype);
  }
}

ArchetypeGraph::~ArchetypeGraph() = default;

std::size_t ArchetypeGraph::shared_values() const { return index_->shared_values.size(); }

std::span<Archetype* const> ArchetypeGraph::sharing(ComponentId component,
                                                    std::string_view packed) const {
  std::string key;
  start_key(key, component);
  const auto value = index_->shared_values.find(key += packed);
  if (value == index_->shared_values.end()) {
    return {};
  }
  const auto sharers = index_->sharers.find(value->second.get());
  return sharers != index_->sharers.end() ? sharers->second : std::span<Archetype* const>{};
}

ChunkPool& ArchetypeGraph::pool() const { return index_->pool; }

Archetype& ArchetypeGraph::find_with(Archetype& base, ComponentId component, const void* value) {
  if (registry_->types()[component]->shared) {
    const Column column = make_column(component, value);
    return derive(base, component, &column);
  }
  if (base.has(component)) {
    return base;
  }
  const Column column = make_column(component, nullptr);
  return *(neighbours(base, component).with = &derive(base, component, &column));
}

Archetype& ArchetypeGraph::find_without(Archetype& base, ComponentId component) {
  if (!base.has(component)) {
    return base;
  }
  return *(neighbours(base, component).without = &derive(base, component, nullptr));
}

Archetype& ArchetypeGraph::for_instance(Archetype& base) {
  if (base.instance_ == nullptr) {
    index_->columns.clear();
    std::ranges::copy_if(base.columns(), std::back_inserter(index_->columns),
                         is_copied_to_instances);
    base.instance_ = &find_or_make(index_->columns);
  }
  return *base.instance_;
}

void ArchetypeGraph::sweep() {
  const auto unused = static_cast<std::size_t>(std::ranges::count_if(archetypes_, is_unused));
  if (unused > std::max(unused_allowance, archetypes_.size() - unused)) {
    index_->by_columns.clear();
    index_->sharers.clear();
    std::erase_if(archetypes_, is_unused);
    for (const auto& archetype : archetypes_) {
      archetype->index_ = index_->by_columns.size();
      archetype->neighbours_.clear();
      archetype->instance_ = nullptr;
      enlist(*archetype);
    }
    std::erase_if(index_->shared_values,
                  [&](const auto& entry) { return !index_->sharers.contains(entry.second.get()); });
    ++revision_;
    ++epoch_;
  }
  next_sweep_ = 2 * std::max(unused_allowance, archetypes_.size());
}

void ArchetypeGraph::enlist(Archetype& archetype) {
  index_->by_columns.emplace(archetype.columns(), &archetype);
  for (const Column& column : archetype.columns()) {
    if (column.type->shared) {
      index_->sharers[column.constant].push_back(&archetype);
    }
  }
}

Archetype::Neighbours& ArchetypeGraph::neighbours(Archetype& base, ComponentId component) {
  if (component >= base.neighbours_.size()) {
    base.neighbours_.resize(component + 1U);
  }
  return base.neighbours_[component];
}

Column ArchetypeGraph::make_column(ComponentId component, const void* value) {
  const ComponentType& type = *registry_->types()[component];
  if (type.buffer) {
    return {component, &type, RawBuffer::slot_size(type)};
  }
  if (type.size == 0) {
    return {component, &type, 0, static_cast<const std::byte*>(type.default_value)};
  }
  if (!type.shared) {
    return {component, &type, type.per_chunk ? 0 : type.size};
  }
  for (const std::size_t offset : registry_->references(component)) {
    if (is_temporary(load<Entity>(static_cast<const std::byte*>(value) + offset))) {
      throw Error("a temporary entity can go into the shared " + std::string(type.name) +
                  " only by a command of the buffer that created it");
    }
  }
  start_key(index_->key, component);
  registry_->pack(component, static_cast<const std::byte*>(value), index_->key);
  AlignedBytes& stored = index_->shared_values[index_->key];
  if (!stored) {
    stored = allocate_aligned(type.size, type.alignment);
    std::memcpy(stored.get(), value, type.size);
  }
  return {component, &type, 0, stored.get()};
}

// The archetype that is `base` with the component's column replaced or removed.
Archetype& ArchetypeGraph::derive(const Archetype& base, ComponentId component,
                                  const Column* replacement) {
  std::vector<Column>& columns = index_->columns;
  columns.assign(base.columns().begin(), base.columns().end());
  std::erase_if(columns, [&](const Column& column) { return column.component == component; });
  if (replacement != nullptr) {
    columns.insert(std::ranges::lower_bound(columns, component, {}, &Column::component),
                   *replacement);
  }
  return find_or_make(columns);
}

Archetype& ArchetypeGraph::find_or_make(const std::vector<Column>& columns) {
  if (const auto found = index_->by_columns.find(columns); found != index_->by_columns.end()) {
    return *found->second;
  }
  Archetype& made = *archetypes_.emplace_back(
      std::make_unique<Archetype>(archetypes_.size(), columns, *registry_, index_->pool));
  enlist(made);
  ++revision_;
  return made;
}

}  // namespace orrery::detail
