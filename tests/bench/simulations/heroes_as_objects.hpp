// The rules of the heroes scene in the style of a classic engine: each hero and each target is an
// object on the heap, with a virtual update, and a hero looks at every target to find the nearest.
#pragma once

#include <bit>

#include <orrery/ecs/detail/mix.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/world.hpp>

#include "comparison.hpp"

namespace orrery::bench {

/// A result is the sum of this over all heroes and targets. A target's id does not count.
inline std::uint64_t digest_of_place(Entity hero, const Vec3& place) {
  return detail::combine(detail::combine(hero.id(), std::bit_cast<std::uint32_t>(place.x)),
                         std::bit_cast<std::uint32_t>(place.z));
}

/// It takes over from a world between two ticks.
Contender heroes_as_objects(const char* name, World& world);

}  // namespace orrery::bench
