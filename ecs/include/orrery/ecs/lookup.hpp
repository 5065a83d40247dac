// Reading a component of any entity from inside a system.
#pragma once

#include <orrery/ecs/detail/selection.hpp>

namespace orrery {

/// A system parameter. The filters narrow whom it can see, which lets a system write T on some
/// entities while it looks T up on others:
///
///   void chase(Position& own, Without<Target>, Lookup<Position, With<Target>> targets);
template <Component T, detail::FilterTerm... Filters>
class Lookup {
 public:
  Lookup(const detail::Selection& selection, detail::ComponentId component)
      : selection_(&selection), component_(component) {}

  /// Null unless the entity is alive, has T and passes the filters.
  [[nodiscard]] const T* find(Entity entity) const {
    const detail::Location where = selection_->locate(entity);
    if (where.chunk == nullptr) {
      return nullptr;
    }
    return &detail::ColumnCursor<const T>(*where.chunk, component_)(where.row);
  }

 private:
  const detail::Selection* selection_;
  detail::ComponentId component_;
};

}  // namespace orrery
