// Turns the passages of a way over a mesh into its corners.
#pragma once

#include "ground/ground.hpp"
#include "mesh/polygon_mesh.hpp"

namespace orrery::navigation::detail {

/// From `memory.steps` to `memory.path`. Corners keep a little off the mesh's own, so that an agent
/// sees past them. Two places are on one floor if they are within `tolerance` in height.
void pull_taut(const PolygonMesh& mesh, const Place& from, const Place& to, float tolerance,
               SearchMemory& memory);

}  // namespace orrery::navigation::detail
