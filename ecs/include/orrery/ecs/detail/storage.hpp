// The type-erased core of a world: every structural change is made here, and logged.
// One thread changes it at a time. While it is frozen, any number may read it and write rows.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/detail/archetype.hpp>
#include <orrery/ecs/detail/change_log.hpp>
#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/detail/registry.hpp>

namespace orrery::detail {

/// A component's value, at any alignment. It must not point into the world's own chunks.
struct ComponentValue {
  const ComponentType* type = nullptr;
  const void* bytes = nullptr;
};

class Storage {
 public:
  /// While one exists, a structural change is an error, because it would move rows under a loop.
  class Freeze {
   public:
    explicit Freeze(Storage& storage) : storage_(&storage) { ++storage_->freezes_; }
    Freeze(const Freeze&) = delete;
    Freeze& operator=(const Freeze&) = delete;
    ~Freeze() { --storage_->freezes_; }

   private:
    Storage* storage_;
  };

  Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  // These return no entity, or false, and change nothing, if the given entity is not alive.
  Entity create(std::span<const ComponentValue> values);
  Entity instantiate(Entity original);
  bool destroy(Entity entity);
  bool add(Entity entity, ComponentValue value);
  bool remove(Entity entity, const ComponentType& type);
  /// Also false if the entity lacks the component.
  bool set(Entity entity, ComponentValue value);

  [[nodiscard]] const std::byte* find(Entity entity, const ComponentType& type) const {
    const Location where = entities_.locate(entity);
    return where.chunk != nullptr ? where.find(registry_.find(type)) : nullptr;
  }

  [[nodiscard]] Registry& registry() { return registry_; }
  [[nodiscard]] const Registry& registry() const { return registry_; }
  [[nodiscard]] const EntityTable& entities() const { return entities_; }
  [[nodiscard]] ChangeLog& changes() { return changes_; }
  /// In order of creation. The list only grows.
  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> archetypes() const {
    return archetypes_;
  }
  [[nodiscard]] ComponentId prefab_tag() const { return prefab_tag_; }

  /// The newest version that any rows have been marked with.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  std::uint64_t next_version() { return ++version_; }

 private:
  struct ArchetypeIndex;

  Archetype& with(Archetype& base, ComponentId component, const void* value);
  Archetype& without(Archetype& base, ComponentId component);
  Archetype& derive(const Archetype& base, ComponentId component, const Column* replacement);
  Entity spawn(Archetype& archetype);
  Location move(Entity entity, Location from, Archetype& target);
  void vacate(Location where);
  void require_unfrozen() const;

  Registry registry_;
  EntityTable entities_;
  ChangeLog changes_;
  std::vector<std::unique_ptr<Archetype>> archetypes_;
  std::unique_ptr<ArchetypeIndex> index_;
  ComponentId prefab_tag_;
  std::uint64_t version_ = 0;
  int freezes_ = 0;
};

}  // namespace orrery::detail
