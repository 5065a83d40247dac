#include <algorithm>
#include <cstring>
#include <map>

#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/prefab.hpp>

namespace orrery::detail {
namespace {

bool is_shared(const ComponentType& type) { return type.shared && type.size != 0; }

void write(Location where, ComponentId component, ComponentValue value) {
  if (!value.type->shared && value.type->size != 0) {
    std::memcpy(where.find(component), value.bytes, value.type->size);
  }
}

// Interned values are compared by address. The order is only for look-up and reaches no result.
struct ColumnsLess {
  bool operator()(std::span<const Column> a, std::span<const Column> b) const {
    return std::ranges::lexicographical_compare(a, b, [](const Column& x, const Column& y) {
      return x.component != y.component ? x.component < y.component
                                        : std::less{}(x.constant, y.constant);
    });
  }
};

}  // namespace

struct Storage::ArchetypeIndex {
  std::map<std::span<const Column>, Archetype*, ColumnsLess> by_columns;
  std::vector<Column> scratch;
};

Storage::Storage()
    : index_(std::make_unique<ArchetypeIndex>()),
      prefab_tag_(registry_.id_of(component_type<Prefab>)) {
  archetypes_.push_back(std::make_unique<Archetype>(0, std::vector<Column>{}));
  index_->by_columns.emplace(archetypes_.front()->columns(), archetypes_.front().get());
}

Storage::~Storage() = default;

Entity Storage::create(std::span<const ComponentValue> values) {
  require_unfrozen();
  Archetype* archetype = archetypes_.front().get();
  for (const ComponentValue& value : values) {
    archetype = &with(*archetype, registry_.id_of(*value.type), value.bytes);
  }
  const Entity entity = spawn(*archetype);
  const Location where = entities_.locate(entity);
  for (const ComponentValue& value : values) {
    write(where, registry_.find(*value.type), value);
  }
  return entity;
}

Entity Storage::instantiate(Entity original) {
  const Location source = entities_.locate(original);
  if (source.chunk == nullptr) {
    return {};
  }
  require_unfrozen();
  const Entity entity = spawn(without(*source.chunk->archetype, prefab_tag_));
  copy_row(source, entities_.locate(entity));
  return entity;
}

bool Storage::destroy(Entity entity) {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return false;
  }
  require_unfrozen();
  vacate(where);
  entities_.release(entity);
  changes_.record({entity, ChangeKind::destroyed});
  return true;
}

bool Storage::add(Entity entity, ComponentValue value) {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return false;
  }
  const ComponentId component = registry_.id_of(*value.type);
  Archetype& archetype = *where.chunk->archetype;
  const ChangeKind kind = archetype.has(component) ? ChangeKind::written : ChangeKind::added;
  if (kind == ChangeKind::added || is_shared(*value.type)) {
    require_unfrozen();
  }
  write(move(entity, where, with(archetype, component, value.bytes)), component, value);
  changes_.record({entity, kind, component});
  return true;
}

bool Storage::remove(Entity entity, const ComponentType& type) {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return false;
  }
  const ComponentId component = registry_.find(type);
  if (where.chunk->archetype->has(component)) {
    require_unfrozen();
    move(entity, where, without(*where.chunk->archetype, component));
    changes_.record({entity, ChangeKind::removed, component});
  }
  return true;
}

bool Storage::set(Entity entity, ComponentValue value) {
  return find(entity, *value.type) != nullptr && add(entity, value);
}

Archetype& Storage::with(Archetype& base, ComponentId component, const void* value) {
  const ComponentType& type = *registry_.types()[component];
  if (is_shared(type)) {
    const Column column{component, 0, 1,
                        registry_.intern(component, static_cast<const std::byte*>(value))};
    return derive(base, component, &column);
  }
  if (base.has(component)) {
    return base;
  }
  Archetype*& neighbour = base.neighbour(component);
  if (neighbour == nullptr) {
    const Column column{component, type.size, type.alignment,
                        static_cast<const std::byte*>(type.default_value)};
    neighbour = &derive(base, component, &column);
  }
  return *neighbour;
}

Archetype& Storage::without(Archetype& base, ComponentId component) {
  if (!base.has(component)) {
    return base;
  }
  Archetype*& neighbour = base.neighbour(component);
  if (neighbour == nullptr) {
    neighbour = &derive(base, component, nullptr);
  }
  return *neighbour;
}

// Finds or makes the archetype that is `base` with the component's column replaced or removed.
Archetype& Storage::derive(const Archetype& base, ComponentId component,
                           const Column* replacement) {
  std::vector<Column>& columns = index_->scratch;
  columns.assign(base.columns().begin(), base.columns().end());
  std::erase_if(columns, [&](const Column& column) { return column.component == component; });
  if (replacement != nullptr) {
    columns.insert(std::ranges::lower_bound(columns, component, {}, &Column::component),
                   *replacement);
  }
  if (const auto found = index_->by_columns.find(columns); found != index_->by_columns.end()) {
    return *found->second;
  }
  Archetype& made =
      *archetypes_.emplace_back(std::make_unique<Archetype>(archetypes_.size(), columns));
  index_->by_columns.emplace(made.columns(), &made);
  return made;
}

Entity Storage::spawn(Archetype& archetype) {
  const Entity entity = entities_.allocate();
  entities_.place(entity, archetype.push(entity));
  changes_.record({entity, ChangeKind::created});
  return entity;
}

Location Storage::move(Entity entity, Location from, Archetype& target) {
  if (from.chunk->archetype == &target) {
    return from;
  }
  const Location to = target.push(entity);
  copy_row(from, to);
  vacate(from);
  entities_.place(entity, to);
  return to;
}

void Storage::vacate(Location where) {
  if (const Entity moved = where.chunk->archetype->erase(where)) {
    entities_.place(moved, where);
  }
}

void Storage::require_unfrozen() const {
  if (freezes_ != 0) {
    throw Error(
        "a structural change was made while the world was being iterated: record it as a command "
        "instead");
  }
}

}  // namespace orrery::detail
