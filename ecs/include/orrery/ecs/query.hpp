// Iterating over a world from outside its systems, as tests and tools do:
//
//   Query<Entity, Position, const Velocity, Without<Frozen>> movers(world);
//   movers.each([](Entity entity, Position& position, const Velocity& velocity) { ... });
//
// A query caches the archetypes that it matches, so keep it if you use it again. The order of
// entities follows the storage's layout: do not let a result depend on it.
#pragma once

#include <tuple>

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/ecs/filter.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery {

/// Each term is a component (const to only read it), Entity, With<...> or Without<...>.
/// A query must not outlive its world.
template <class... Terms>
class Query {
 public:
  explicit Query(World& world) : selection_(world.storage(), filter(world.storage().registry())) {}

  [[nodiscard]] std::size_t count() { return selection_.count(); }

  /// Calls `visit` with the components and the entity, in the terms' order. A structural change
  /// from inside it throws Error: record it in a CommandBuffer instead.
  template <class Visitor>
  void each(Visitor visit) {
    detail::Storage& storage = selection_.storage();
    const detail::Storage::Freeze freeze(storage);
    [[maybe_unused]] const std::uint64_t version = storage.next_version();
    for (const detail::Archetype* archetype : selection_.refresh()) {
      for (const auto& chunk : archetype->chunks()) {
        const detail::Rows rows{chunk.get(), 0, chunk->count};
        std::apply(
            [&](auto... cursors) {
              for (std::size_t row = 0; row < rows.end; ++row) {
                visit(cursors(row)...);
              }
            },
            std::tuple_cat(open<Terms>(rows, version)...));
      }
    }
  }

 private:
  static detail::Filter filter([[maybe_unused]] detail::Registry& registry) {
    detail::Filter result;
    (result.add(registry, requirement<Terms>()), ...);
    return result;
  }

  template <class Term>
  static auto requirement() {
    if constexpr (detail::FilterTerm<Term>) {
      return Term{};
    } else if constexpr (std::is_same_v<Term, Entity>) {
      return With<>{};
    } else {
      return With<std::remove_const_t<Term>>{};
    }
  }

  template <class Term>
  auto open(const detail::Rows& rows, [[maybe_unused]] std::uint64_t version) {
    if constexpr (detail::FilterTerm<Term>) {
      return std::tuple{};
    } else if constexpr (std::is_same_v<Term, Entity>) {
      return std::tuple{[ids = rows.chunk->entities](std::size_t row) { return ids[row]; }};
    } else {
      using Cursor = detail::ColumnCursor<Term>;
      const detail::ComponentId component = selection_.storage().registry().find(Cursor::type);
      if constexpr (!std::is_const_v<Term>) {
        rows.mark_written(component, version);
      }
      return std::tuple{Cursor(*rows.chunk, component)};
    }
  }

  detail::Selection selection_;
};

}  // namespace orrery
