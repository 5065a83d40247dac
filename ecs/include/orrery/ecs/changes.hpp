// Reacting to changes: exactly what happened to a component since a system last ran.
#pragma once

#include <span>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {

/// A parameter of a once-per-tick system that lists the entities whose T was added, removed or
/// changed.
///
/// It compares the world with what the system saw at its last run. So a change that was undone in
/// between is not listed, and the first run finds everything added. Prefabs are left out. Each list
/// is in the order of ids, and no entity is in two lists.
template <Component T>
  requires(!component_type<T>.per_chunk)
struct Changes {
  /// The entities that have gained the component, or were created with it.
  std::span<const Entity> added;
  /// The entities that have lost the component, or were destroyed.
  std::span<const Entity> removed;
  /// The entities on which a field, a buffer's length or the enable bit differs. Writing the same
  /// value again is not a change.
  std::span<const Entity> changed;
};

}  // namespace orrery
