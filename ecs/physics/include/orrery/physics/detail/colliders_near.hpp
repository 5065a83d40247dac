// A search by bounding boxes alone. CollisionWorld::overlap would test each triangle of a level.
#pragma once

#include <vector>

#include <orrery/physics/collision_world.hpp>

namespace orrery::physics::detail {

/// Appends, in no particular order, the colliders and triggers whose boxes come within `reach` of
/// the point along each axis.
void add_colliders_near(const CollisionWorld& colliders, const Vec3& point, float reach,
                        std::vector<Entity>& found);

}  // namespace orrery::physics::detail
