// The type-erased core of queries: a filter, and the cached list of archetypes that pass it.
// Each archetype is tested once, so iterating costs nothing for the entities that do not match.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/filter.hpp>

namespace orrery::detail {

struct Filter {
  std::vector<ComponentId> all;
  std::vector<ComponentId> none;

  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, With<Ts...> /*term*/) {
    (all.push_back(registry.id_of(component_type<Ts>)), ...);
  }
  template <class... Ts>
  void add([[maybe_unused]] Registry& registry, Without<Ts...> /*term*/) {
    (none.push_back(registry.id_of(component_type<Ts>)), ...);
  }

  /// True if no entity can pass both.
  [[nodiscard]] bool excludes(const Filter& other) const;
  bool operator==(const Filter&) const = default;
};

template <class T>
concept FilterTerm = requires(Filter filter, Registry& registry) { filter.add(registry, T{}); };

template <FilterTerm... Terms>
Filter make_filter([[maybe_unused]] Registry& registry) {
  Filter filter;
  (filter.add(registry, Terms{}), ...);
  return filter;
}

/// It skips prefabs unless the filter asks for them, and must not outlive its storage.
class Selection {
 public:
  Selection(Storage& storage, Filter filter);

  /// Takes in the archetypes made since the last call, and returns all that match.
  std::span<Archetype* const> refresh();

  /// The archetype must have existed at the last refresh.
  [[nodiscard]] bool matches(const Archetype& archetype) const {
    return verdicts_[archetype.index()] != 0;
  }

  /// The chunk is null unless the entity is alive and matches.
  [[nodiscard]] Location locate(Entity entity) const {
    const Location where = storage_->entities().locate(entity);
    return where.chunk != nullptr && matches(*where.chunk->archetype) ? where : Location{};
  }

  [[nodiscard]] std::size_t count();
  [[nodiscard]] Storage& storage() const { return *storage_; }

 private:
  Storage* storage_;
  Filter filter_;
  std::vector<std::uint8_t> verdicts_;
  std::vector<Archetype*> matching_;
};

/// Typed access to one component's array in a chunk. T is const for reading.
template <class T>
struct ColumnCursor {
  static constexpr const ComponentType& type = component_type<std::remove_const_t<T>>;
  static constexpr bool one_value = type.shared || type.size == 0;
  static_assert(std::is_const_v<T> || !one_value,
                "a tag or a shared component is read-only here: take it as const, and change it "
                "with a command");

  ColumnCursor(const Chunk& chunk, ComponentId component)
      : array(reinterpret_cast<T*>(chunk.arrays[chunk.archetype->column_of(component)])) {}

  T& operator()(std::size_t row) const { return array[one_value ? 0 : row]; }

  T* array;
};

}  // namespace orrery::detail
