// Terms that choose entities by their components without reading them. They go in a system's
// parameters, and in the arguments of Query, Require, Lookup and Nearby.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Only entities that have all of these, switched on.
template <Component... Ts>
struct With {};

/// Only entities on which each of these is missing or switched off.
template <Component... Ts>
struct Without {};

/// Only entities that have at least one of these, switched on.
template <Component First, Component... Others>
struct WithAny {};

/// Only entities that have all of these, switched off.
template <EnableableComponent... Ts>
struct WithDisabled {};

/// Only entities that have all of these, whether on or off.
template <Component... Ts>
struct WithPresent {};

/// Also the entities with the tag Prefab or Disabled, whichever is named.
template <Component... Ts>
struct Including {};

/// The change filter: only blocks of 128 rows in which one of these may have been written, or a
/// row has arrived, since this system or query last ran. The first run sees all.
///
/// Which unchanged entities come along depends on the layout, so use it only to skip work that
/// would change nothing. Changes<T> is exact.
template <Component First, Component... Others>
struct Written {};

}  // namespace orrery
