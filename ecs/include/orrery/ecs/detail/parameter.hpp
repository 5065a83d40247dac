// What each type of system parameter means. A Parameter declares its access when it is
// constructed, and `open` gives a cursor that makes the argument for each row of a task.
#pragma once

#include <type_traits>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/detail/system.hpp>
#include <orrery/ecs/list.hpp>
#include <orrery/ecs/lookup.hpp>
#include <orrery/ecs/nearby.hpp>

namespace orrery::detail {

enum class Runs : std::uint8_t { either_way, per_entity, once };

template <class T>
struct Parameter {
  static_assert(!std::is_same_v<T, T>,
                "a system parameter is a component declared with ORRERY_COMPONENT, or one of "
                "Entity, Time, Random, With, Without, Lookup, Nearby, Commands, ListWriter, List");
};

/// A component by reference is written. Anything else is taken by value or by const reference.
template <class T>
using ParameterFor = Parameter<std::conditional_t<std::is_lvalue_reference_v<T> &&
                                                      !std::is_const_v<std::remove_reference_t<T>>,
                                                  T, std::remove_cvref_t<T>>>;

template <class T>
struct Parameter<T&> {
  static_assert(!std::is_same_v<T, T>,
                "only a component declared with ORRERY_COMPONENT can be a system parameter by "
                "non-const reference: take Commands, Random and the like by value");
};

template <class T>
struct ColumnParameter {
  static constexpr Runs runs = Runs::per_entity;
  explicit ColumnParameter(SystemSetup& setup)
      : component(setup.column(ColumnCursor<T>::type, !std::is_const_v<T>)) {}
  [[nodiscard]] ColumnCursor<T> open(const Task& task) const {
    return {*task.rows.chunk, component};
  }
  ComponentId component;
};

template <Component T>
struct Parameter<T> : ColumnParameter<const T> {
  using ColumnParameter<const T>::ColumnParameter;
};

template <Component T>
struct Parameter<T&> : ColumnParameter<T> {
  using ColumnParameter<T>::ColumnParameter;
};

template <class T>
auto same_for_every_row(T value) {
  return [value](std::size_t /*row*/) { return value; };
}

template <FilterTerm Term>
struct Parameter<Term> {
  static constexpr Runs runs = Runs::per_entity;
  explicit Parameter(SystemSetup& setup) { setup.filter().add(setup.registry(), Term{}); }
  static auto open(const Task& /*task*/) { return same_for_every_row(Term{}); }
};

template <>
struct Parameter<Entity> {
  static constexpr Runs runs = Runs::per_entity;
  explicit Parameter(SystemSetup& /*setup*/) {}
  static auto open(const Task& task) {
    return [entities = task.entities](std::size_t row) { return entities[row]; };
  }
};

template <>
struct Parameter<Time> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& /*setup*/) {}
  static auto open(const Task& task) { return same_for_every_row(task.time); }
};

template <>
struct Parameter<Random> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& /*setup*/) {}
  static auto open(const Task& task) {
    return [random = task.random, entities = task.entities](std::size_t row) {
      return random.fork(entities[row].id());
    };
  }
};

template <>
struct Parameter<Commands> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& setup) : buffer(&setup.commands()) {}
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) {
      return buffer->writer(task.lane, task.entities[row].id());
    };
  }
  CommandBuffer* buffer;
};

template <class T, class... Filters>
struct Parameter<Lookup<T, Filters...>> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& setup)
      : lookup(setup.lookup(component_type<T>, make_filter<With<T>, Filters...>(setup.registry())),
               setup.registry().id_of(component_type<T>)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(lookup); }
  Lookup<T, Filters...> lookup;
};

template <class... Filters>
struct Parameter<Nearby<Filters...>> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& setup)
      : nearby(setup.spatial_index(make_filter<With<Position>, Filters...>(setup.registry()))) {}
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(nearby); }
  Nearby<Filters...> nearby;
};

template <class T>
inline constexpr char list_identity = 0;

template <class T>
struct Parameter<ListWriter<T>> {
  static constexpr Runs runs = Runs::either_way;
  explicit Parameter(SystemSetup& setup)
      : records(&setup.list_writer(&list_identity<T>, sizeof(T))) {}
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) {
      return ListWriter<T>(*records, task.lane, task.entities[row].id());
    };
  }
  KeyedRecords* records;
};

template <class T>
struct Parameter<List<T>> {
  static constexpr Runs runs = Runs::once;
  explicit Parameter(SystemSetup& setup) : bytes(&setup.list_reader(&list_identity<T>)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(
        List<T>{{reinterpret_cast<T*>(bytes->data()), bytes->size() / sizeof(T)}});
  }
  std::vector<std::byte>* bytes;
};

}  // namespace orrery::detail
