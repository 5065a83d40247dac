// Tells clients that an entity jumped, so that they do not draw it gliding there:
//
//   commands.set(entity, Position{exit});
//   commands.add(entity, Teleport{time.tick});
//
// Teleport is a component and not an event, so it also reaches a client that skips snapshots.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// A replicated component that tells clients not to interpolate across an entity's jump.
struct Teleport {
  std::uint64_t tick = 0;  ///< The tick of the latest jump.
};
ORRERY_COMPONENT(Teleport, replicated, field(tick));

}  // namespace orrery
