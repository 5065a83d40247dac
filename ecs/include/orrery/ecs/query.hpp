// Iterating over the entities that have certain components:
//
//   Query<Entity, Position, const Velocity, Without<Frozen>> movers(world);
//   movers.each([](Entity entity, Position& position, const Velocity& velocity) { ... });
//
// A query caches the archetypes that it matches, so keep it if you use it again. A system takes one
// as a parameter, `const Query<...>&`.
#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include <orrery/ecs/detail/failed_entity.hpp>
#include <orrery/ecs/detail/term.hpp>
#include <orrery/ecs/filter.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery {

namespace detail {

/// In a query, a component that is not const is written.
template <class T>
using QueryTerm = Term<std::conditional_t<!std::is_const_v<T> && Component<T>, T&, Plain<T>>>;

template <class T>
struct Parameter;

}  // namespace detail

/// Finds the entities that match some terms, and visits their components.
///
/// The terms are those that a per-entity system can take, except that a component needs no `&`: it
/// is written unless it is const. With spans among the terms, `each` goes by runs of rows instead.
/// A query must not outlive its world, and its copies share one cache and one change filter.
template <class... Terms>
class Query {
  static constexpr unsigned need = (detail::QueryTerm<Terms>::need | ... | 0U);
  static constexpr bool by_spans = detail::needs::has(need, detail::needs::spans);
  static_assert(!by_spans || !detail::needs::has(need, detail::needs::each_row),
                "a query takes either spans or single entities' values, and not both");

 public:
  /// Makes a query of a world. Throws Error if its terms conflict.
  explicit Query(World& world) : Query(std::make_shared<detail::QueryCore>(world.storage())) {
    try {
      core_->seal();
    } catch (const Error& error) {
      throw Error(std::string("a query ") + error.what());
    }
  }

  /// Returns a copy that matches only the entities that have this value of a shared component.
  template <Component T>
    requires(component_type<T>.shared)
  [[nodiscard]] Query where(const T& value) const {
    Query narrowed = *this;
    narrowed.core_ = std::make_shared<detail::QueryCore>(core_->where(component_type<T>, &value));
    return narrowed;
  }

  /// Returns how many entities match now.
  [[nodiscard]] std::size_t count() const { return core_->selection().count(); }
  /// Returns true if no entity matches now.
  [[nodiscard]] bool empty() const { return core_->selection().empty(); }

  /// Returns the matching entities, in the order of their ids.
  [[nodiscard]] std::vector<Entity> entities() const { return core_->entities(); }

  /// Returns a copy of one of the query's components for each entity, in the order of `entities()`.
  template <ValueComponent T>
    requires(std::is_same_v<std::remove_cvref_t<Terms>, T> || ...)
  [[nodiscard]] std::vector<T> values() const {
    core_->safety().check(component_type<T>, false);
    const std::vector<Entity> matches = entities();
    std::vector<T> result(matches.size());
    core_->storage().gather(matches, component_type<T>,
                            reinterpret_cast<std::byte*>(result.data()));
    return result;
  }

  /// Calls `visit` for each matching entity, with a value for each term except the filters. The
  /// order follows the storage's layout, so do not let a result depend on it. A structural change
  /// from inside `visit` throws Error.
  template <class Visitor>
  void each(Visitor visit) const {
    core_->safety().check(core_->accesses());
    const detail::Safety::Loop loop(core_->storage().safety());
    const std::uint64_t version = core_->begin_pass();
    core_->selection().each_run([&](const detail::Rows& run) {
      core_->mark_written(run, version);
      each_in(run, [&](std::size_t /*row*/, auto&&... values) {
        visit(std::forward<decltype(values)>(values)...);
      });
    });
    core_->end_pass(version);
  }

  /// Lets a query be passed to World's calls for many entities, as in `world.destroy(query)`.
  operator Batch() const { return Batch(*core_); }

 private:
  friend class Jobs;
  friend detail::Parameter<Query>;

  explicit Query(std::shared_ptr<detail::QueryCore> core)
      : core_(std::move(core)), terms_{detail::QueryTerm<Terms>(*core_)...} {}

  /// Calls `visit` with a row and its values, or once with the first row and the spans.
  template <class Visitor>
  void each_in(const detail::Rows& run, const Visitor& visit) const {
    const auto loop = [&](auto... cursors) {
      const std::size_t end = by_spans ? run.begin + 1 : run.end;
      std::size_t row = run.begin;
      try {
        for (; row < end; ++row) {
          visit(row, cursors(row)...);
        }
      } catch (...) {
        detail::note_failed_entity(by_spans ? Entity{} : run.chunk->entities[row]);
        throw;
      }
    };
    std::apply(
        [&](const auto&... terms) { std::apply(loop, std::tuple_cat(open<Terms>(terms, run)...)); },
        terms_);
  }

  template <class T>
  static auto open(const detail::QueryTerm<T>& term, const detail::Rows& run) {
    if constexpr (detail::FilterTerm<T>) {
      return std::tuple{};
    } else {
      return std::tuple{term.open(run)};
    }
  }

  std::shared_ptr<detail::QueryCore> core_;
  std::tuple<detail::QueryTerm<Terms>...> terms_;
};

/// A system parameter that makes the schedule skip the system while no entity passes the filters.
template <detail::FilterTerm... Filters>
struct Require {};

}  // namespace orrery
