// The type-erased core of a world: every structural change is made here, and logged.
// One thread changes it at a time. While none does, any number may read it and write rows.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <orrery/ecs/detail/archetype_graph.hpp>
#include <orrery/ecs/detail/change_log.hpp>
#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/detail/safety.hpp>

namespace orrery::detail {

/// A component's value, at any alignment. Only a buffer's elements may lie in the world's chunks.
struct ComponentValue {
  const ComponentType* type = nullptr;
  const void* bytes = nullptr;
  /// How many elements a buffer gets.
  std::size_t count = 1;
};

/// With anything but `done`, nothing was changed.
enum class Outcome : std::uint8_t {
  done,
  not_alive,
  lacks_component,
  parent_not_alive,
  cycle,
  second_singleton,
  /// The world keeps this component itself.
  maintained,
};

/// Throws an Error that explains the outcome.
[[noreturn]] void refuse(Outcome outcome, Entity entity, const ComponentType* type);

class Storage {
 public:
  Storage();
  /// An exact copy, but for the change log, whose readers stay with the original.
  explicit Storage(const Storage& original);
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// Throws Error if a value could not be added.
  Entity create(std::span<const ComponentValue> values);
  /// Leaves the values to the caller, and gives their components' ids, which are valid until the
  /// next call. If one is not plain, it does nothing and gives no chunk. The list must never move
  /// or change.
  std::pair<Location, const ComponentId*> create_plain(
      std::span<const ComponentType* const> types) {
    begin_structural_change(nullptr);
    Recipe& recipe =
        recipes_[reinterpret_cast<std::uintptr_t>(types.data()) / sizeof(void*) % recipes_.size()];
    if ((recipe.types != types.data() || recipe.epoch != graph_.epoch()) && !learn(recipe, types)) {
      return {};
    }
    return {spawn(*recipe.archetype), recipe.components.data()};
  }
  /// Copies the original and its linked group. It gives no entity if the original is not alive.
  Entity instantiate(Entity original);
  Outcome destroy(Entity entity);
  Outcome add(Entity entity, const ComponentValue& value);
  Outcome set(Entity entity, const ComponentValue& value);
  /// Adds the buffer first if the entity lacks it.
  Outcome append(Entity entity, ComponentValue elements);
  Outcome remove(Entity entity, const ComponentType& type);
  Outcome set_enabled(Entity entity, const ComponentType& type, bool enabled);

  // In storage_batches.cpp. These throw Error where the others give an outcome.
  std::vector<Entity> create_many(std::size_t count, std::span<const ComponentValue> values);
  std::vector<Entity> instantiate_many(Entity original, std::size_t count);
  /// Skips those that are not alive by their turn. The list must not lie in the world.
  void destroy_many(std::span<const Entity> entities);
  /// The component must be plain, and the archetype must have entities and lack it.
  void add_to_all(Archetype& archetype, const ComponentValue& value);
  /// The component must be plain, and the archetype must have entities and have it.
  void remove_from_all(Archetype& archetype, const ComponentType& type);
  /// Copies each entity's value of the component into `values`.
  void gather(std::span<const Entity> entities, const ComponentType& type, std::byte* values) const;

  /// What `add` would give, and with no entity, what `create` would.
  [[nodiscard]] Outcome check_add(Entity entity, ComponentValue value) const;
  [[nodiscard]] Outcome check_remove(Entity entity, const ComponentType& type) const;
  /// How many entities one copy of this one makes. It is 0 if it cannot be copied.
  std::size_t group_size(Entity original);

  /// Null if the entity is not alive or lacks the component.
  [[nodiscard]] std::byte* find(Entity entity, const ComponentType& type) const {
    const Location where = entities_.locate(entity);
    return where.chunk != nullptr ? where.find(registry_.find(type)) : nullptr;
  }
  /// The same for a component that is not a buffer, whose place the compiler can work out.
  template <class T>
  [[nodiscard]] const T* find(Entity entity, const ComponentType& type) const {
    const ComponentId component = registry_.find(type);
    const Location where = entities_.locate(entity);
    const auto* array = reinterpret_cast<const T*>(
        where.chunk != nullptr ? where.chunk->array_of(component) : nullptr);
    const bool one_value = type.shared || type.per_chunk || type.size == 0;
    return array != nullptr && !one_value ? array + where.row : array;
  }
  /// Records that a component, which the entity has, was written in place.
  void touch(Entity entity, ComponentId component);
  /// The entity that has a singleton, if any.
  [[nodiscard]] Entity holder(ComponentId singleton) const;

  [[nodiscard]] Registry& registry() { return registry_; }
  [[nodiscard]] const Registry& registry() const { return registry_; }
  [[nodiscard]] const EntityTable& entities() const { return entities_; }
  [[nodiscard]] ChangeLog& changes() { return changes_; }
  [[nodiscard]] Safety& safety() const { return safety_; }
  [[nodiscard]] const ArchetypeGraph& graph() const { return graph_; }
  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> archetypes() const {
    return graph_.all();
  }
  [[nodiscard]] static ComponentId prefab_tag() { return built_in::prefab; }

  /// The newest version that any rows have been marked with.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  std::uint64_t next_version() { return ++version_; }
  /// The same for a loop over rows, whose writes are not logged.
  std::uint64_t next_loop_version() { return loop_version_ = ++version_; }
  [[nodiscard]] std::uint64_t loop_version() const { return loop_version_; }

  /// It changes with every structural change and every tick. Buffer handles go by it.
  [[nodiscard]] const std::uint64_t& structure_version() const { return structure_version_; }
  /// Ends the life of buffer handles, and frees unused shared values and chunks if there are many.
  void tidy();

 private:
  friend class ParallelPlayback;
  friend struct WorldImage;

  /// A row whose entity has been destroyed. Its chunk may have been freed since.
  struct Hole {
    Archetype* archetype;
    std::uint32_t chunk;
    std::uint32_t row;
  };

  /// Where entities with a list of plain components go.
  struct Recipe {
    const ComponentType* const* types = nullptr;
    /// The graph's, when the archetype was found.
    std::optional<std::uint64_t> epoch;
    Archetype* archetype = nullptr;
    std::vector<ComponentId> components;
  };

  /// Returns false if one is not plain.
  bool learn(Recipe& recipe, std::span<const ComponentType* const> types);
  void begin_structural_change(const ComponentType* type) {
    safety_.check_structure(type);
    ++structure_version_;
    graph_.sweep_if_grown();
  }
  Location spawn(Archetype& archetype);
  Entity create_special(std::span<const ComponentValue> values);
  Outcome add_special(Entity entity, Location where, const ComponentValue& value);
  Outcome remove_special(Entity entity, const ComponentType& type);
  void put(Entity entity, ComponentValue value);
  void drop(Entity entity, ComponentId component);
  void write(Entity entity, Location where, ComponentValue value);
  Location move(Entity entity, Location from, Archetype& target);
  void place_filler(Entity filler, Location where);
  ComponentValue copy_of(ComponentValue elements);
  void destroy_alone(Entity entity);
  void release(Entity entity, Location where);

  // In storage_batches.cpp.
  void repeat(Location model, std::size_t count, std::vector<Entity>& made);
  void fill_holes(std::span<const Hole> holes);

  // In storage_hierarchy.cpp.
  [[nodiscard]] Entity parent_of(Entity entity) const;
  [[nodiscard]] Outcome check_parent(Entity entity, Entity parent) const;
  [[nodiscard]] Entity next_below(Entity top, Entity at) const;
  void reparent(Entity entity, Entity parent);
  void list_child(Entity entity);
  void unlist_child(Entity entity);
  void leave_hierarchy(Entity entity);

  // In storage_groups.cpp.
  void destroy_group(Entity root);
  [[nodiscard]] Entity copy_in_group(Entity original) const;
  Entity copy_group();
  void remap_references(Entity copy);

  Registry registry_;
  ArchetypeGraph graph_;
  EntityTable entities_;
  ChangeLog changes_;
  mutable Safety safety_;
  std::uint64_t version_ = 0;
  /// Only caches go by it, and they start with a look at every row.
  std::uint64_t loop_version_ = 0;
  std::uint64_t structure_version_ = 0;
  /// By component: the last entity that was given a singleton. It may have lost it since.
  std::vector<Entity> holders_;
  /// By entity index: a child's place in its parent's list, so that it leaves in constant time.
  std::vector<std::uint32_t> child_places_;

  /// By the address of their lists.
  std::array<Recipe, 16> recipes_;

  // Scratch memory.
  std::vector<std::byte> bytes_;
  std::vector<Entity> group_;
  std::vector<Entity> group_copies_;
  /// By entity index: where it would be in `group_`.
  std::vector<std::uint32_t> group_places_;
};

}  // namespace orrery::detail
