// Following a straight line over a mesh, from polygon to polygon.
#pragma once

#include "mesh/polygon_mesh.hpp"

namespace orrery::navigation::detail {

struct WalkEnd {
  std::uint32_t polygon;
  /// The wall that stopped it, or null if it got there.
  const PolygonMesh::Edge* wall;
};

WalkEnd walk_line(const PolygonMesh& mesh, std::uint32_t polygon, Vec2 from, Vec2 to);
/// Whether it gets there, on a floor that is within `tolerance` of that height.
bool is_walk_clear(const PolygonMesh& mesh, const Place& from, const Vec3& to, float tolerance);
/// Where a step ends that slides along the walls that it meets.
Place slide_on(const PolygonMesh& mesh, const Place& from, Vec2 step);

}  // namespace orrery::navigation::detail
