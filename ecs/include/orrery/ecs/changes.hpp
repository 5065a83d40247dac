// What makes a system reactive: exactly what happened to a component since the system last ran.
#pragma once

#include <span>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {

/// A parameter of a once-per-tick system. It compares the world with what the system saw at its
/// last run, so a change that was undone in between is none, and the first run finds everything
/// added. Prefabs are left out. Each list is in the order of ids, and no entity is in two.
template <Component T>
  requires(!component_type<T>.per_chunk)
struct Changes {
  std::span<const Entity> added;
  /// Also the entities that were destroyed.
  std::span<const Entity> removed;
  /// A field, a buffer's length or the switch differs. Writing the same value is no change.
  std::span<const Entity> changed;
};

}  // namespace orrery
