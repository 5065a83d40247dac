// The state hash is a sum with one term per entity, per component of an entity, per resource, and
// per tick that has delayed commands. Addition commutes, so the order in which the storage yields
// them cannot matter.
#include <algorithm>

#include <xxhash.h>

#include <orrery/ecs/detail/probe.hpp>
#include <orrery/ecs/world.hpp>

#include "snapshot/saved_commands.hpp"
#include "snapshot/saved_rows.hpp"
#include "snapshot/world_image.hpp"
#include "storage/packed_value.hpp"

namespace orrery {
namespace detail {
namespace {

std::uint64_t id_term(Entity entity) { return combine(0, entity.id()); }

std::uint64_t value_term(Entity entity, std::uint64_t name_hash, std::string_view packed) {
  return XXH3_64bits_withSeed(packed.data(), packed.size(), combine(id_term(entity), name_hash));
}

std::uint64_t hash_of_column(const SavedWorld& saved, const SavedTable& table,
                             const SavedValues& values) {
  const SavedType& type = saved.types[values.type];
  const std::uint64_t name_hash = hash_name(type.name);
  std::uint64_t sum = 0;
  std::string packed;
  SavedRows rows(saved, values);
  for (const Entity entity : table.entities) {
    const SavedRows::Row row = rows.next();
    packed = row.bytes;
    if (type.enableable) {
      packed += row.on ? '\1' : '\0';
    }
    sum += value_term(entity, name_hash, packed);
  }
  return type.per_chunk ? 0 : sum;
}

std::uint64_t resource_term(std::string_view name, std::string_view bytes) {
  return value_term({}, hash_name(name), bytes);
}

/// `name_of` gives the name of a saved type.
std::uint64_t delayed_term(const SavedDelayed& delayed, const auto& name_of) {
  std::uint64_t hash = 0;
  for (const SavedCommand& command : delayed.commands) {
    hash = combine(combine(hash, delayed.tick), static_cast<std::uint64_t>(command.kind));
    hash = combine(hash, command.entity.id());
    for (const SavedValues& values : command.components) {
      hash = combine(hash, value_term({}, hash_name(name_of(values.type)), values.bytes));
    }
  }
  return hash;
}

}  // namespace

std::uint64_t hash_of_resource(const Resources::Slot& slot) {
  return slot.type->is_cache() ? 0 : resource_term(slot.type->name, Resources::save(slot));
}

std::uint64_t hash_of_delayed_commands(const World& world) {
  const Registry& registry = world.storage().registry();
  std::uint64_t sum = 0;
  for (const auto& [tick, original] : WorldImage::memory(world).delayed) {
    CommandBuffer copy = original;
    sum += delayed_term({tick, save_commands(registry, copy)},
                        [&](std::uint32_t type) { return registry.types()[type]->name; });
  }
  return sum;
}

std::uint64_t hash_of_ids(const Storage& storage) {
  std::uint64_t sum = 0;
  for (const auto& archetype : storage.archetypes()) {
    for (const auto& chunk : archetype->chunks()) {
      for (const Entity entity : std::span(chunk->entities, chunk->count)) {
        sum += id_term(entity);
      }
    }
  }
  return sum;
}

std::uint64_t hash_of_component(const Storage& storage, ComponentId component, const Filter& rows) {
  const ComponentType& type = *storage.registry().types()[component];
  std::uint64_t sum = 0;
  std::string packed;
  for (const auto& archetype : storage.archetypes()) {
    const auto has = [&](ComponentId id) { return archetype->has(id); };
    if (type.per_chunk || !has(component) || !std::ranges::all_of(rows.has, has) ||
        std::ranges::any_of(rows.lacks, has)) {
      continue;
    }
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; ++row) {
        pack_component(storage.registry(), {chunk.get(), row}, component, packed);
        sum += value_term(chunk->entities[row], type.name_hash, packed);
      }
    }
  }
  return sum;
}

std::uint64_t hash_of(const SavedWorld& saved) {
  std::uint64_t sum = 0;
  for (const SavedTable& table : saved.tables) {
    for (const Entity entity : table.entities) {
      sum += id_term(entity);
    }
    for (const SavedColumn& column : table.columns) {
      sum += hash_of_column(saved, table, column.values);
    }
  }
  for (const SavedResource& resource : saved.resources) {
    sum += resource_term(resource.name, resource.bytes);
  }
  for (const SavedDelayed& delayed : saved.delayed) {
    sum += delayed_term(
        delayed, [&](std::uint32_t type) { return std::string_view(saved.types[type].name); });
  }
  return sum;
}

}  // namespace detail

std::uint64_t World::hash() const {
  std::uint64_t sum = detail::hash_of_ids(storage_);
  for (std::size_t id = 0; id < storage_.registry().types().size(); ++id) {
    sum += detail::hash_of_component(storage_, static_cast<detail::ComponentId>(id));
  }
  for (const detail::Resources::Slot& slot : resources_->slots()) {
    sum += detail::hash_of_resource(slot);
  }
  return sum + detail::hash_of_delayed_commands(*this);
}

}  // namespace orrery
