// Terms that choose entities by their components without reading them. They go in a system's
// parameters, and in the arguments of Query, Lookup and Nearby.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Only entities that have all of these.
template <Component... Ts>
struct With {};

/// Only entities that have none of these.
template <Component... Ts>
struct Without {};

}  // namespace orrery
