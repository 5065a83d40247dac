#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/transform.hpp>

#include "storage/archetype_rows.hpp"
#include "storage/chunk_pool.hpp"
#include "storage/copy_value.hpp"
#include "storage/read_ahead.hpp"

namespace orrery::detail {
namespace {

bool is_parent(const ComponentType& type) { return &type == &component_type<Parent>; }

bool is_never_set(const ComponentType& type) {
  return &type == &component_type<Child> || &type == &component_type<Destroyed>;
}

Entity parent_in(ComponentValue value) {
  return load<Entity>(static_cast<const std::byte*>(value.bytes));
}

inline void write_plain(Location where, ComponentId component, const ComponentValue& value) {
  const std::size_t size = value.type->size;
  copy_value(where.chunk->by_component[component] + (size * where.row), value.bytes, size);
}

}  // namespace

void refuse(Outcome outcome, Entity entity, const ComponentType* type) {
  const std::string subject = entity ? "entity " + std::to_string(entity.id()) : "a new entity";
  const std::string name(type != nullptr ? type->name : "");
  switch (outcome) {
    case Outcome::lacks_component:
      throw Error(subject + " has no " + name);
    case Outcome::parent_not_alive:
      throw Error("the Parent given to " + subject + " is not alive");
    case Outcome::cycle:
      throw Error("the Parent given to " + subject + " would make it its own ancestor");
    case Outcome::second_singleton:
      throw Error(subject + " cannot have " + name + ": it is a singleton, and another has it");
    case Outcome::maintained:
      throw Error("the world keeps the " + name + " of " + subject + " itself");
    default:
      throw Error("entity " + std::to_string(entity.id()) + " is not alive");
  }
}

Storage::Storage() : graph_(registry_) {}

Storage::Storage(const Storage& original)
    : registry_(original.registry_),
      graph_(registry_, original.graph_),
      entities_(original.entities_),
      version_(original.version_),
      holders_(original.holders_),
      child_places_(original.child_places_) {
  for (const auto& archetype : graph_.all()) {
    for (const auto& chunk : archetype->chunks()) {
      entities_.place({chunk.get(), 0, chunk->count});
    }
  }
}

Storage::~Storage() = default;

Entity Storage::create(std::span<const ComponentValue> values) {
  begin_structural_change(nullptr);
  Archetype* archetype = graph_.all().front().get();
  for (const ComponentValue& value : values) {
    const ComponentId plain = registry_.find_plain(*value.type);
    if (plain == no_component) [[unlikely]] {
      return create_special(values);
    }
    archetype = &graph_.with(*archetype, plain, nullptr);
  }
  const Location where = spawn(*archetype);
  for (const ComponentValue& value : values) {
    write_plain(where, registry_.find(*value.type), value);
  }
  return where.chunk->entities[where.row];
}

bool Storage::learn(Recipe& recipe, std::span<const ComponentType* const> types) {
  recipe.epoch.reset();
  recipe.components.clear();
  Archetype* archetype = graph_.all().front().get();
  for (const ComponentType* type : types) {
    const ComponentId plain = recipe.components.emplace_back(registry_.find_plain(*type));
    if (plain == no_component) {
      return false;
    }
    archetype = &graph_.with(*archetype, plain, nullptr);
  }
  recipe.types = types.data();
  recipe.epoch = graph_.epoch();
  recipe.archetype = archetype;
  return true;
}

// For components that are not all plain and registered.
Entity Storage::create_special(std::span<const ComponentValue> values) {
  Archetype* archetype = graph_.all().front().get();
  for (const ComponentValue& value : values) {
    if (const Outcome outcome = check_add({}, value); outcome != Outcome::done) {
      refuse(outcome, {}, value.type);
    }
    archetype = &graph_.with(*archetype, registry_.id_of(*value.type), value.bytes);
  }
  const Location where = spawn(*archetype);
  const Entity entity = where.chunk->entities[where.row];
  for (const ComponentValue& value : values) {
    write(entity, where, value);
  }
  if (archetype->has(built_in::parent)) {
    list_child(entity);
  }
  return entity;
}

Outcome Storage::destroy(Entity entity) {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return Outcome::not_alive;
  }
  begin_structural_change(nullptr);
  if (leaves_no_trace(*where.chunk->archetype)) {
    release(entity, where);
  } else if (where.has(built_in::linked)) {
    destroy_group(entity);
  } else {
    destroy_alone(entity);
  }
  return Outcome::done;
}

Outcome Storage::check_add(Entity entity, ComponentValue value) const {
  if (value.type->singleton) {
    const Entity other = holder(registry_.find(*value.type));
    return other && other != entity ? Outcome::second_singleton : Outcome::done;
  }
  if (is_parent(*value.type)) {
    return check_parent(entity, parent_in(value));
  }
  return is_never_set(*value.type) ? Outcome::maintained : Outcome::done;
}

Outcome Storage::add(Entity entity, const ComponentValue& value) {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return Outcome::not_alive;
  }
  const ComponentId plain = registry_.find_plain(*value.type);
  if (plain == no_component) {
    return add_special(entity, where, value);
  }
  if (where.has(plain)) {
    safety_.check(*value.type, true);
    write_plain(where, plain, value);
    touch(entity, plain);
  } else {
    begin_structural_change(value.type);
    Archetype& target = graph_.with(*where.chunk->archetype, plain, nullptr);
    write_plain(move(entity, where, target), plain, value);
    changes_.record({entity, ChangeKind::added, plain});
  }
  return Outcome::done;
}

// For a component that is not plain, or not registered yet.
Outcome Storage::add_special(Entity entity, Location where, const ComponentValue& value) {
  if (const Outcome outcome = check_add(entity, value); outcome != Outcome::done) {
    return outcome;
  }
  const ComponentType& type = *value.type;
  if (type.shared || is_parent(type) || !where.has(registry_.id_of(type))) {
    begin_structural_change(&type);
  } else {
    safety_.check(type, true);
  }
  if (is_parent(type)) {
    reparent(entity, parent_in(value));
  } else {
    put(entity, type.buffer ? copy_of(value) : value);
  }
  return Outcome::done;
}

Outcome Storage::set(Entity entity, const ComponentValue& value) {
  const Location where = entities_.locate(entity);
  if (where.chunk != nullptr && !where.has(registry_.find(*value.type))) {
    return Outcome::lacks_component;
  }
  return add(entity, value);
}

Outcome Storage::append(Entity entity, ComponentValue elements) {
  std::byte* slot = find(entity, *elements.type);
  if (slot == nullptr || is_never_set(*elements.type)) {
    return add(entity, elements);
  }
  safety_.check(*elements.type, true);
  const RawBuffer buffer(slot, *elements.type);
  buffer.insert(buffer.size(), copy_of(elements).bytes, elements.count);
  touch(entity, registry_.find(*elements.type));
  return Outcome::done;
}

Outcome Storage::check_remove(Entity entity, const ComponentType& type) const {
  const Location where = entities_.locate(entity);
  if (where.chunk == nullptr) {
    return Outcome::not_alive;
  }
  const bool needed =
      is_never_set(type) || (&type == &component_type<LocalToWorld> &&
                             (where.has(built_in::parent) || where.has(built_in::child)));
  return needed && where.has(registry_.find(type)) ? Outcome::maintained : Outcome::done;
}

Outcome Storage::remove(Entity entity, const ComponentType& type) {
  const Location where = entities_.locate(entity);
  const ComponentId plain = registry_.find_plain(type);
  if (where.chunk == nullptr || plain == no_component) {
    return remove_special(entity, type);
  }
  if (where.has(plain)) {
    begin_structural_change(&type);
    move(entity, where, graph_.without(*where.chunk->archetype, plain));
    changes_.record({entity, ChangeKind::removed, plain});
  }
  return Outcome::done;
}

Outcome Storage::remove_special(Entity entity, const ComponentType& type) {
  const Outcome outcome = check_remove(entity, type);
  const ComponentId component = registry_.find(type);
  if (outcome != Outcome::done || !entities_.locate(entity).has(component)) {
    return outcome;
  }
  begin_structural_change(&type);
  if (component == built_in::parent) {
    unlist_child(entity);
  }
  drop(entity, component);
  if (type.cleanup) {
    const Archetype& rest = *entities_.locate(entity).chunk->archetype;
    if (rest.has(built_in::destroyed) && !rest.traits().cleanups) {
      destroy_alone(entity);
    }
  }
  return Outcome::done;
}

Outcome Storage::set_enabled(Entity entity, const ComponentType& type, bool enabled) {
  const Location where = entities_.locate(entity);
  const ComponentId component = registry_.find(type);
  if (where.chunk == nullptr || !where.has(component)) {
    return where.chunk == nullptr ? Outcome::not_alive : Outcome::lacks_component;
  }
  safety_.check(type, true);
  where.chunk->set_on(where.chunk->archetype->column_of(component), where.row, enabled);
  touch(entity, component);
  return Outcome::done;
}

void Storage::touch(Entity entity, ComponentId component) {
  const Location where = entities_.locate(entity);
  const std::uint16_t column = where.chunk->archetype->column_of(component);
  if (where.chunk->archetype->columns()[column].type->per_chunk) {
    Rows{where.chunk}.mark_written(component, next_version());
  } else {
    where.chunk->versions(column, where.row).any = next_version();
    changes_.record({entity, ChangeKind::written, component});
  }
}

Entity Storage::holder(ComponentId singleton) const {
  const Entity entity = singleton < holders_.size() ? holders_[singleton] : Entity{};
  const Location where = entities_.locate(entity);
  return where.chunk != nullptr && where.has(singleton) ? entity : Entity{};
}

void Storage::tidy() {
  begin_structural_change(nullptr);
  graph_.sweep();
  graph_.pool().trim();
}

Location Storage::spawn(Archetype& archetype) {
  const Entity entity = entities_.allocate();
  const Location where = archetype.push(entity, next_version());
  entities_.place(entity, where);
  changes_.record({entity, ChangeKind::created});
  return where;
}

// Adds or overwrites a component, with no checks and no regard for the hierarchy.
void Storage::put(Entity entity, ComponentValue value) {
  const ComponentId component = registry_.id_of(*value.type);
  const Location from = entities_.locate(entity);
  const bool had = from.has(component);
  write(entity, move(entity, from, graph_.with(*from.chunk->archetype, component, value.bytes)),
        value);
  if (had) {
    touch(entity, component);
  } else {
    changes_.record({entity, ChangeKind::added, component});
  }
}

void Storage::drop(Entity entity, ComponentId component) {
  const Location where = entities_.locate(entity);
  move(entity, where, graph_.without(*where.chunk->archetype, component));
  changes_.record({entity, ChangeKind::removed, component});
}

void Storage::write(Entity entity, Location where, ComponentValue value) {
  const ComponentType& type = *value.type;
  const ComponentId component = registry_.find(type);
  if (type.buffer) {
    const RawBuffer buffer(where.find(component), type);
    buffer.resize(0);
    buffer.insert(0, value.bytes, value.count);
  } else if (!type.shared && type.size != 0) {
    std::memcpy(where.find(component), value.bytes, type.size);
  }
  if (type.singleton) {
    holders_.resize(registry_.types().size());
    holders_[component] = entity;
  }
}

inline Location Storage::move(Entity entity, Location from, Archetype& target) {
  Archetype& source = *from.chunk->archetype;
  if (&source == &target) {
    return from;
  }
  if (source.traits().buffers) {
    source.destruct_buffers(from, &target);
  }
  const auto [to, filler] = source.move(from, target, next_version());
  place_filler(filler, from);
  entities_.place(entity, to);
  return to;
}

// Holes are filled from the end, so it is known whose records the next removals will write.
inline void Storage::place_filler(Entity filler, Location where) {
  if (filler) {
    entities_.place(filler, where);
    entities_.prefetch(where.chunk->archetype->before_last(read_ahead));
  }
}

// The elements may be those of a buffer in this world, which is about to move.
ComponentValue Storage::copy_of(ComponentValue elements) {
  const auto* first = static_cast<const std::byte*>(elements.bytes);
  bytes_.assign(first, first + (elements.count * elements.type->size));
  return {elements.type, bytes_.data(), elements.count};
}

void Storage::destroy_alone(Entity entity) {
  leave_hierarchy(entity);
  const Location where = entities_.locate(entity);
  Archetype* remains = where.chunk->archetype;
  if (!remains->traits().cleanups) {
    release(entity, where);
    return;
  }
  for (const Column& column : where.chunk->archetype->columns()) {
    if (!column.type->cleanup && column.component != built_in::destroyed) {
      remains = &graph_.without(*remains, column.component);
      changes_.record({entity, ChangeKind::removed, column.component});
    }
  }
  if (!remains->has(built_in::destroyed)) {
    changes_.record({entity, ChangeKind::added, built_in::destroyed});
  }
  move(entity, where, graph_.with(*remains, built_in::destroyed, nullptr));
}

inline void Storage::release(Entity entity, Location where) {
  Archetype& archetype = *where.chunk->archetype;
  if (archetype.traits().buffers) {
    archetype.destruct_buffers(where, nullptr);
  }
  place_filler(archetype.erase(where, next_version()), where);
  entities_.release(entity);
  changes_.record({entity, ChangeKind::destroyed});
}

}  // namespace orrery::detail
