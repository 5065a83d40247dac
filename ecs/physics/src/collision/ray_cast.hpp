// Where a ray first touches a convex shape. All but a triangle are solid.
#pragma once

#include <orrery/ecs/ray.hpp>

#include "collision/convex.hpp"

namespace orrery::physics::detail {

/// The ray starts at the frame's origin, and its direction has length 1. One that starts inside
/// hits at once, and its normal is that direction reversed.
RayHit cast_ray(const Vec3& direction, const Convex& shape);

}  // namespace orrery::physics::detail
