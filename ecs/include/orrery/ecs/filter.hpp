// Terms that choose entities by their components without reading them. They go in a system's
// parameters, and in the arguments of Query, Require, Lookup and Nearby.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Matches only entities that have all of these components, switched on.
template <Component... Ts>
struct With {};

/// Matches only entities on which each of these components is missing or switched off.
template <Component... Ts>
struct Without {};

/// Matches only entities that have at least one of these components, switched on.
template <Component First, Component... Others>
struct WithAny {};

/// Matches only entities that have all of these components, switched off.
template <EnableableComponent... Ts>
struct WithDisabled {};

/// Matches only entities that have all of these components, whether on or off.
template <Component... Ts>
struct WithPresent {};

/// Also matches the entities that have the tag Prefab or Disabled, whichever is named.
template <Component... Ts>
struct Including {};

/// The change filter, which skips entities whose components have not been written. It matches the
/// blocks of 128 rows in which one of these components may have been written, or a row has arrived,
/// since this system or query last ran. The first run matches everything.
///
/// Which unchanged entities come along depends on the layout, so use it only to skip work that
/// would change nothing. Changes is exact.
template <Component First, Component... Others>
struct Written {};

}  // namespace orrery
