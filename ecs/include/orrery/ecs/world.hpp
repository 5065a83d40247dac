// A world: entities, their components, a seed and a tick count. Worlds share nothing, and each is
// used by one thread at a time. Parallel systems change structure through Commands instead.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <orrery/ecs/batch.hpp>
#include <orrery/ecs/buffer.hpp>
#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/extension.hpp>
#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/time.hpp>

namespace orrery {

class CommandBuffer;

namespace detail {
class Resources;
struct ScheduleMemory;
}  // namespace detail

/// What a world is made with. These settings never change afterwards.
struct WorldSettings {
  /// The seed from which every system's Random is derived.
  std::uint64_t seed = 1;
  /// The ticks per simulated second, at least 1.
  unsigned tick_rate = 60;
};

/// Holds entities and their components.
///
/// A call that cannot be done, such as one on an entity that is not alive or lacks the component,
/// throws Error and changes nothing. That holds for a whole batch too.
class World {
 public:
  /// The most entities that a world can hold: 2^25.
  static constexpr std::size_t max_entities = detail::EntityTable::max_entities;

  /// Makes an empty world at tick 0. Throws Error if the tick rate is 0.
  explicit World(WorldSettings settings = {});
  World& operator=(const World&) = delete;
  /// Frees the entities and the resources. Destroy the world's queries and schedules first.
  ~World();

  /// Returns an exact copy, with the resources, the commands that wait, and what each system has
  /// seen. Given a Schedule of the same systems, the copy evolves as this world does.
  [[nodiscard]] World clone() const;

  /// Creates an entity with these components, as in `world.create(Position{}, Health{50})`.
  template <ValueComponent... Ts>
  Entity create(Ts... components) {
    static constexpr std::array<const ComponentType*, sizeof...(Ts)> types{&component_type<Ts>...};
    if (const auto [where, ids] = storage_.create_plain(types); where.chunk != nullptr) {
      [[maybe_unused]] const detail::ComponentId* component = ids;
      (where.initialise(*component++, components), ...);
      return where.chunk->entities[where.row];
    }
    const std::array<detail::ComponentValue, sizeof...(Ts)> values{
        detail::ComponentValue{&component_type<Ts>, &components}...};
    return storage_.create(values);
  }

  /// Creates `count` entities that each have a copy of these components.
  template <ValueComponent... Ts>
  std::vector<Entity> create_many(std::size_t count, Ts... components) {
    const std::array<detail::ComponentValue, sizeof...(Ts)> values{
        detail::ComponentValue{&component_type<Ts>, &components}...};
    return storage_.create_many(count, values);
  }

  /// Copies an entity and its Linked group, and returns the copy. References to members become
  /// references to their copies. Prefab, cleanup components, singletons and children outside the
  /// group are left out.
  Entity instantiate(Entity original);
  /// Makes `count` copies of an entity and its Linked group, and returns the copies of `original`.
  std::vector<Entity> instantiate(Entity original, std::size_t count) {
    return storage_.instantiate_many(original, count);
  }

  /// Destroys an entity and its Linked group. An entity with cleanup components loses all others
  /// and gains Destroyed, and stays alive until the last cleanup component is removed.
  void destroy(Entity entity) { require(storage_.destroy(entity), entity, nullptr); }
  /// Destroys each entity of a list or a query, with its Linked group.
  void destroy(Batch entities);

  /// Adds a component, or overwrites it if the entity has it already.
  template <ValueComponent T>
  void add(Entity entity, T value = {}) {
    require(storage_.add(entity, {&component_type<T>, &value}), entity, &component_type<T>);
  }

  /// Adds a buffer with a copy of these elements, in place of any that the entity has.
  template <BufferComponent T>
  void add(Entity entity, std::span<const T> elements = {}) {
    require(storage_.add(entity, {&component_type<T>, elements.data(), elements.size()}), entity,
            &component_type<T>);
  }

  /// Adds or overwrites a component on each entity of a list or a query.
  template <ValueComponent T>
  void add(Batch entities, T value = {}) {
    add_to_all(entities, {&component_type<T>, &value}, false);
  }

  /// Appends an element to a buffer. It adds the buffer too, if the entity lacks it.
  template <BufferComponent T>
  void append(Entity entity, T element) {
    require(storage_.append(entity, {&component_type<T>, &element}), entity, &component_type<T>);
  }

  /// Removes a component, or does nothing if the entity lacks it.
  template <Component T>
  void remove(Entity entity) {
    require(storage_.remove(entity, component_type<T>), entity, &component_type<T>);
  }

  /// Removes a component from each entity of a list or a query that has it.
  template <Component T>
  void remove(Batch entities) {
    remove_from_all(entities, component_type<T>);
  }

  /// Overwrites a component that the entity must already have. For a chunk component, it sets the
  /// value of the entity's chunk.
  template <ValueComponent T>
  void set(Entity entity, T value) {
    require(storage_.set(entity, {&component_type<T>, &value}), entity, &component_type<T>);
  }

  /// Overwrites a component on each entity of a list or a query. They must all have it already.
  template <ValueComponent T>
  void set(Batch entities, T value) {
    add_to_all(entities, {&component_type<T>, &value}, true);
  }

  /// Returns a component that the entity must have. The reference is valid until the next
  /// structural change.
  template <ValueComponent T>
  [[nodiscard]] const T& get(Entity entity) const {
    const T* value = find<T>(entity);
    if (value == nullptr) {
      refuse_missing(entity, component_type<T>);
    }
    return *value;
  }

  /// Returns a copy of a component for each entity of a list or a query, in the order of
  /// Batch::entities.
  template <ValueComponent T>
  [[nodiscard]] std::vector<T> get(Batch entities) const {
    storage_.safety().check(component_type<T>, false);
    const std::vector<Entity> matches =
        entities.query_ != nullptr ? entities.entities() : std::vector<Entity>();
    const std::span<const Entity> list = entities.query_ != nullptr ? matches : entities.list_;
    std::vector<T> values(list.size());
    storage_.gather(list, component_type<T>, reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  /// Returns a component, or null if the entity is not alive or lacks it. Like `get` and `has`, it
  /// ignores whether the component is switched on.
  template <ValueComponent T>
  [[nodiscard]] const T* find(Entity entity) const {
    storage_.safety().check(component_type<T>, false);
    return storage_.find<T>(entity, component_type<T>);
  }

  /// Returns true if the entity is alive and has the component, whether that is switched on or off.
  template <Component T>
  [[nodiscard]] bool has(Entity entity) const {
    return storage_.find(entity, component_type<T>) != nullptr;
  }

  /// Returns a handle to write a buffer that the entity must have. Taking the handle counts as a
  /// write.
  template <BufferComponent T>
  [[nodiscard]] Buffer<T> buffer(Entity entity) {
    return {writable_slot_of(entity, component_type<T>), storage_.structure_version()};
  }

  /// Returns a handle that only reads a buffer that the entity must have.
  template <BufferComponent T>
  [[nodiscard]] Buffer<const T> read_buffer(Entity entity) const {
    return {slot_of(entity, component_type<T>), storage_.structure_version()};
  }

  /// Switches a component on or off. The entity must have it, and it keeps its value.
  template <EnableableComponent T>
  void set_enabled(Entity entity, bool enabled) {
    require(storage_.set_enabled(entity, component_type<T>, enabled), entity, &component_type<T>);
  }

  /// Returns true if the entity is alive, has the component, and has it switched on.
  template <EnableableComponent T>
  [[nodiscard]] bool enabled(Entity entity) const {
    storage_.safety().check(component_type<T>, false);
    return has<T>(entity) &&
           storage_.entities().locate(entity).enabled(storage_.registry().find(component_type<T>));
  }

  /// Returns the entity that has the singleton, or no entity.
  template <SingletonComponent T>
  [[nodiscard]] Entity holder() const {
    return storage_.holder(storage_.registry().find(component_type<T>));
  }

  /// Returns true if the entity exists, which includes one that is kept only for its cleanup
  /// components.
  [[nodiscard]] bool alive(Entity entity) const {
    return storage_.entities().locate(entity).chunk != nullptr;
  }

  /// Returns the number of living entities, not counting prefabs.
  [[nodiscard]] std::size_t size() const;

  /// Returns a digest of every entity's id, field values and enable bits, and of the resources and
  /// delayed commands. Chunks and their components, row order, padding and the order in which types
  /// were registered do not affect it.
  [[nodiscard]] std::uint64_t hash() const;

  /// Returns the seed and the tick rate that the world was made with.
  [[nodiscard]] const WorldSettings& settings() const { return settings_; }
  /// Returns the current tick, and the length of a tick.
  [[nodiscard]] const Time& time() const { return time_; }

  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] detail::Storage& storage() { return storage_; }
  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] const detail::Storage& storage() const { return storage_; }
  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] detail::Resources& resources() { return *resources_; }
  /// @private For Orrery's own use. It may change in any release.
  [[nodiscard]] const detail::Resources& resources() const { return *resources_; }
  /// @private For Orrery's own use. It may change in any release.
  template <class T>
  [[nodiscard]] T& extension() {
    detail::Extension* found = find_extension(&detail::key_of<T>);
    return static_cast<T&>(
        found != nullptr ? *found : add_extension(&detail::key_of<T>, std::make_unique<T>(*this)));
  }

 private:
  friend CommandBuffer;
  friend class Schedule;
  friend detail::WorldImage;

  World(const World& original);

  static void require(detail::Outcome outcome, Entity entity, const ComponentType* type) {
    if (outcome != detail::Outcome::done) {
      detail::refuse(outcome, entity, type);
    }
  }

  [[nodiscard]] std::byte* slot_of(Entity entity, const ComponentType& type) const {
    storage_.safety().check(type, false);
    std::byte* slot = storage_.find(entity, type);
    if (slot == nullptr) {
      refuse_missing(entity, type);
    }
    return slot;
  }

  [[noreturn]] void refuse_missing(Entity entity, const ComponentType& type) const;
  std::byte* writable_slot_of(Entity entity, const ComponentType& type);
  [[nodiscard]] std::vector<Entity> living(Batch entities) const;
  void add_to_all(Batch entities, detail::ComponentValue value, bool must_have);
  void remove_from_all(Batch entities, const ComponentType& type);
  [[nodiscard]] detail::Extension* find_extension(const void* key) const;
  detail::Extension& add_extension(const void* key, std::unique_ptr<detail::Extension> extension);

  WorldSettings settings_;
  Time time_;
  detail::Storage storage_;
  std::unique_ptr<detail::ScheduleMemory> memory_;
  std::vector<std::pair<const void*, std::unique_ptr<detail::Extension>>> extensions_;
  /// Last, because they may refer to all the rest.
  std::unique_ptr<detail::Resources> resources_;
};

}  // namespace orrery
