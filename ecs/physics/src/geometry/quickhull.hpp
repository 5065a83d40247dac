// Finds the triangles of a convex hull. Points are compared on a grid of whole numbers, exactly, so
// the result is convex for any input, and is the same on every platform.
#pragma once

#include "geometry/gltf.hpp"

namespace orrery::physics::detail {

/// The triangles run anticlockwise, seen from outside. It adds the furthest point first, and stops
/// after `max_corners`. Throws Error if the points lie in one plane.
std::vector<Corners> quickhull(std::span<const Vec3> points, std::size_t max_corners);

}  // namespace orrery::physics::detail
