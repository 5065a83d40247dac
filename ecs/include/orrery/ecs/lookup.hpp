// Reaching a component of any entity from inside a system.
#pragma once

#include <optional>

#include <orrery/ecs/detail/term.hpp>

namespace orrery {

namespace detail {

/// T is const for reading.
template <class T>
class BasicLookup : ComponentTerm<std::conditional_t<std::is_empty_v<T>, const T, T>> {
  using Base = ComponentTerm<std::conditional_t<std::is_empty_v<T>, const T, T>>;
  static constexpr bool writable = !std::is_const_v<T>;

 public:
  /// @private For Orrery's own use.
  explicit BasicLookup(QueryCore& core) : Base{core.take(Base::type, writable)}, core_(&core) {}

  /// Returns a pointer to the entity's component, or for a buffer an optional Buffer. The result is
  /// empty unless the entity is alive, has the component and passes the filters.
  [[nodiscard]] auto find(Entity entity) const {
    const Location where = reach(entity);
    if constexpr (Base::type.buffer) {
      return where.chunk != nullptr ? std::optional(Buffer<T>(where.find(this->component),
                                                              core_->storage().structure_version()))
                                    : std::nullopt;
    } else {
      return where.chunk != nullptr ? &ColumnCursor<T>(*where.chunk, this->component)(where.row)
                                    : nullptr;
    }
  }

  /// Returns true if `find` would find the component, and it is not switched off.
  [[nodiscard]] bool enabled(Entity entity) const {
    core_->safety().check(core_->accesses());
    const Location where = core_->selection().locate(entity);
    return where.chunk != nullptr && where.enabled(this->component);
  }

  /// Switches the component on or off, or does nothing if `find` would not find it. Only a
  /// WritableLookup has this.
  void set_enabled(Entity entity, bool on) const
    requires(writable && Base::type.enableable)
  {
    if (const Location where = reach(entity); where.chunk != nullptr) {
      where.chunk->set_on(where.chunk->archetype->column_of(this->component), where.row, on);
    }
  }

 private:
  [[nodiscard]] Location reach(Entity entity) const {
    core_->safety().check(core_->accesses());
    const Location where = core_->selection().locate(entity);
    if (writable && where.chunk != nullptr) {
      core_->mark_written({where.chunk, where.row, where.row + 1}, core_->system_version());
    }
    return where;
  }

  const QueryCore* core_;
};

}  // namespace detail

/// A system parameter that reads T on any entity. It also reads prefabs, disabled entities, and
/// components that are switched off. The filters narrow which entities it sees, which lets a system
/// write T on some entities while it looks T up on others:
///
///   void chase(Position& own, Without<Target>, Lookup<Position, With<Target>> targets);
template <Component T, detail::FilterTerm... Filters>
struct Lookup : detail::BasicLookup<const T> {
  using detail::BasicLookup<const T>::BasicLookup;
};

/// A system parameter like Lookup that can also write T. It makes a per-entity system serial: one
/// thread takes its entities in the order of their indices.
template <Component T, detail::FilterTerm... Filters>
struct WritableLookup : detail::BasicLookup<T> {
  using detail::BasicLookup<T>::BasicLookup;
};

}  // namespace orrery
