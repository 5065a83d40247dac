// Tells clients that an entity jumped, so that they do not draw it gliding there:
//
//   commands.set(entity, Position{exit});
//   commands.add(entity, Teleport{time.tick});
//
// It is a value and not a message, so it also reaches a client that skips snapshots.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

struct Teleport {
  /// Of the latest jump.
  std::uint64_t tick = 0;
};
ORRERY_COMPONENT(Teleport, replicated, field(tick));

}  // namespace orrery
