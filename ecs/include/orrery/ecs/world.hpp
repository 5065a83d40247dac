// A world: entities, their components, a seed and a tick count. Worlds share nothing, and each is
// used by one thread at a time. Systems change structure through Commands instead of these calls.
#pragma once

#include <array>
#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/time.hpp>

namespace orrery {

struct WorldSettings {
  std::uint64_t seed = 1;
  /// Ticks per simulated second.
  unsigned tick_rate = 60;
};

/// A call that needs a living entity, or a component on it, throws Error if there is none.
class World {
 public:
  static constexpr std::size_t max_entities = detail::EntityTable::max_entities;

  explicit World(WorldSettings settings = {});

  template <Component... Ts>
  Entity create(Ts... components) {
    const std::array<detail::ComponentValue, sizeof...(Ts)> values{
        detail::ComponentValue{&component_type<Ts>, &components}...};
    return storage_.create(values);
  }

  /// A new entity with copies of all the original's components but `Prefab`.
  Entity instantiate(Entity original);
  void destroy(Entity entity);

  /// Overwrites the component if the entity has it already.
  template <Component T>
  void add(Entity entity, T value = {}) {
    if (!storage_.add(entity, {&component_type<T>, &value})) {
      throw_missing(entity, nullptr);
    }
  }

  /// Does nothing if the entity lacks the component.
  template <Component T>
  void remove(Entity entity) {
    if (!storage_.remove(entity, component_type<T>)) {
      throw_missing(entity, nullptr);
    }
  }

  template <Component T>
  void set(Entity entity, T value) {
    if (!storage_.set(entity, {&component_type<T>, &value})) {
      throw_missing(entity, &component_type<T>);
    }
  }

  /// Valid until the next structural change.
  template <Component T>
  [[nodiscard]] const T& get(Entity entity) const {
    const T* value = find<T>(entity);
    if (value == nullptr) {
      throw_missing(entity, &component_type<T>);
    }
    return *value;
  }

  /// Null if the entity is not alive or lacks the component.
  template <Component T>
  [[nodiscard]] const T* find(Entity entity) const {
    return reinterpret_cast<const T*>(storage_.find(entity, component_type<T>));
  }

  template <Component T>
  [[nodiscard]] bool has(Entity entity) const {
    return find<T>(entity) != nullptr;
  }

  [[nodiscard]] bool alive(Entity entity) const {
    return storage_.entities().locate(entity).chunk != nullptr;
  }

  /// Living entities, not counting prefabs.
  [[nodiscard]] std::size_t size() const;

  /// A digest of every entity's id and field values. Chunks, row order, padding and the order in
  /// which types were registered do not affect it.
  [[nodiscard]] std::uint64_t hash() const;

  [[nodiscard]] const WorldSettings& settings() const { return settings_; }
  [[nodiscard]] const Time& time() const { return time_; }

  /// For Orrery's own layers. Like everything in `detail`, it may change in any release.
  [[nodiscard]] detail::Storage& storage() { return storage_; }
  [[nodiscard]] const detail::Storage& storage() const { return storage_; }

 private:
  friend class Schedule;

  [[noreturn]] void throw_missing(Entity entity, const ComponentType* type) const;

  WorldSettings settings_;
  Time time_;
  detail::Storage storage_;
};

}  // namespace orrery
