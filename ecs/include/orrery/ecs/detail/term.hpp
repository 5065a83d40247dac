// What each term of a query, or per-entity parameter of a system, means. A Term says what it takes
// when it is constructed, and `open` gives a cursor that makes the argument for each row of a run.
#pragma once

#include <span>
#include <tuple>
#include <type_traits>

#include <orrery/ecs/aspect.hpp>
#include <orrery/ecs/buffer.hpp>
#include <orrery/ecs/detail/query_core.hpp>
#include <orrery/ecs/enabled.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::detail {

/// How a function must be called to be given an argument. They combine as bits.
namespace needs {
inline constexpr unsigned nothing = 0;
/// For entities, either one at a time or in spans.
inline constexpr unsigned rows = 1;
inline constexpr unsigned each_row = 2 | rows;
inline constexpr unsigned spans = 4 | rows;
inline constexpr unsigned once = 8;
inline constexpr unsigned no_spans = 16;

constexpr bool has(unsigned all, unsigned need) { return (all & need) == need; }
}  // namespace needs

/// A non-const reference is written. Anything else is taken by value or by const reference.
template <class T>
using Plain = std::conditional_t<std::is_lvalue_reference_v<T> &&
                                     !std::is_const_v<std::remove_reference_t<T>>,
                                 T, std::remove_cvref_t<T>>;

template <class T>
struct Term {};

template <class T>
concept IsTerm = requires { Term<T>::need; };

template <class T>
auto same_for_every_row(T value) {
  return [value](std::size_t /*row*/) { return value; };
}

/// The base of the terms that take one component. T is const for reading.
template <class T>
struct ComponentTerm {
  using Value = std::remove_const_t<T>;
  static constexpr const ComponentType& type = component_type<Value>;
  static constexpr bool writes = !std::is_const_v<T>;
  static_assert(!writes || (!type.shared && type.size != 0),
                "a tag or a shared component is read-only here: take it as const, and change it "
                "with a command");
  static_assert(!writes || !(std::is_same_v<T, Parent> || std::is_same_v<T, Child> ||
                             std::is_same_v<T, LocalToWorld>),
                "Parent, Child and LocalToWorld are read-only here: take them as const, and change "
                "Parent with a command");

  ComponentId component;
};

template <class T>
struct ValueTerm : ComponentTerm<T> {
  static_assert(!ValueTerm::type.buffer, "take a buffer as Buffer<T> or Buffer<const T>");
  static constexpr unsigned need = ColumnCursor<T>::one_value ? needs::rows : needs::each_row;

  explicit ValueTerm(QueryCore& core) : ComponentTerm<T>{core.take(this->type, this->writes)} {}
  [[nodiscard]] ColumnCursor<T> open(const Rows& rows) const {
    return {*rows.chunk, this->component};
  }
};

template <Component T>
struct Term<T> : ValueTerm<const T> {
  using ValueTerm<const T>::ValueTerm;
};

template <Component T>
struct Term<T&> : ValueTerm<T> {
  using ValueTerm<T>::ValueTerm;
};

/// An optional component. Beside spans, it points to the first of the run's values.
template <class T>
  requires ValueComponent<std::remove_const_t<T>>
struct Term<T*> : ComponentTerm<T> {
  static constexpr unsigned need = Term::type.enableable ? needs::each_row : needs::rows;

  explicit Term(QueryCore& core) : ComponentTerm<T>{core.take_optional(this->type, this->writes)} {}
  [[nodiscard]] auto open(const Rows& rows) const {
    const std::uint16_t column = rows.chunk->archetype->column_of(this->component);
    T* array = column != no_column ? reinterpret_cast<T*>(rows.chunk->arrays[column]) : nullptr;
    return [array, column, chunk = rows.chunk](std::size_t row) -> T* {
      const bool on = array != nullptr && (!Term::type.enableable || chunk->is_on(column, row));
      return on ? array + (ColumnCursor<T>::one_value ? 0 : row) : nullptr;
    };
  }
};

template <class T>
  requires ValueComponent<std::remove_const_t<T>>
struct Term<std::span<T>> : ValueTerm<T> {
  static_assert(!ColumnCursor<T>::one_value,
                "a tag, a shared or a chunk component has one value for a whole span: take it by "
                "reference");
  static constexpr unsigned need = needs::spans;

  using ValueTerm<T>::ValueTerm;
  [[nodiscard]] auto open(const Rows& rows) const {
    return same_for_every_row(
        std::span<T>(&ValueTerm<T>::open(rows)(rows.begin), rows.end - rows.begin));
  }
};

template <class T>
struct Term<Buffer<T>> : ComponentTerm<T> {
  static constexpr unsigned need = needs::each_row;

  explicit Term(QueryCore& core)
      : ComponentTerm<T>{core.take(this->type, this->writes)}, storage(&core.storage()) {}
  [[nodiscard]] auto open(const Rows& rows) const {
    return [slots = Location{rows.chunk, 0}.find(this->component),
            version = &storage->structure_version()](std::size_t row) {
      return Buffer<T>(slots + (row * RawBuffer::slot_size(Term::type)), *version);
    };
  }

  const Storage* storage;
};

template <class T>
struct Term<Enabled<T>> {
  static constexpr unsigned need = needs::each_row;

  explicit Term(QueryCore& core)
      : component(core.take_switch(component_type<std::remove_const_t<T>>, !std::is_const_v<T>)) {}
  [[nodiscard]] auto open(const Rows& rows) const {
    return [chunk = rows.chunk,
            column = rows.chunk->archetype->column_of(component)](std::size_t row) {
      return Enabled<T>(chunk->off_word(column, row), std::uint64_t{1} << (row % word_rows));
    };
  }

  ComponentId component;
};

template <>
struct Term<Entity> {
  static constexpr unsigned need = needs::each_row;

  explicit Term(QueryCore& /*core*/) {}
  static auto open(const Rows& rows) {
    return [entities = rows.chunk->entities](std::size_t row) { return entities[row]; };
  }
};

template <>
struct Term<std::span<const Entity>> {
  static constexpr unsigned need = needs::spans;

  explicit Term(QueryCore& /*core*/) {}
  static auto open(const Rows& rows) {
    return same_for_every_row(
        std::span<const Entity>(rows.chunk->entities + rows.begin, rows.end - rows.begin));
  }
};

template <FilterTerm T>
struct Term<T> {
  static constexpr unsigned need = needs::rows;

  explicit Term(QueryCore& core) { core.narrow(T{}); }
  static auto open(const Rows& /*rows*/) { return same_for_every_row(T{}); }
};

template <class Members>
struct AspectTerm;

template <class T, class... Members>
struct AspectTerm<AspectMembers<T, Members...>> {
  static_assert((IsTerm<Plain<Members>> && ...),
                "each member of an aspect must be something that a query can take");
  static constexpr unsigned need = (Term<Plain<Members>>::need | ...);

  explicit AspectTerm(QueryCore& core) : terms{Term<Plain<Members>>(core)...} {}
  [[nodiscard]] auto open(const Rows& rows) const {
    const auto bundle = [](auto... cursors) {
      return [cursors...](std::size_t row) { return T{cursors(row)...}; };
    };
    return std::apply([&](const auto&... term) { return bundle(term.open(rows)...); }, terms);
  }

  std::tuple<Term<Plain<Members>>...> terms;
};

template <Aspect T>
struct Term<T> : AspectTerm<decltype(orrery_aspect(Of<T>{}))> {
  using AspectTerm<decltype(orrery_aspect(Of<T>{}))>::AspectTerm;
};

}  // namespace orrery::detail
