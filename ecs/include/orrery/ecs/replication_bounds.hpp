// Gives an entity a size, so that it is sent to every view that it touches, and not only to those
// that have its position:
//
//   world.create(Position{}, ReplicationBounds{.size = {60, 4, 1}});
//
// A world has this component only if a module names it, or its scene lists the built-in module
// "replication-bounds". It stays on the server.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {

/// A component that gives an entity a box for replication. The box is in the entity's own frame, so
/// it follows Rotation, Scale and Parent.
struct ReplicationBounds {
  /// The lengths of the box's sides, in metres. A side may be infinite, and one that is negative or
  /// NaN counts as 0.
  Vec3 size{1, 1, 1};
  /// The box's centre, relative to the entity.
  Vec3 centre{};
};
ORRERY_COMPONENT(ReplicationBounds, field(size, minimum(0)), field(centre));

}  // namespace orrery
