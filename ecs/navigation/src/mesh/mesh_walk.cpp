#include "mesh/mesh_walk.hpp"

namespace orrery::navigation::detail {

WalkEnd walk_line(const PolygonMesh& mesh, std::uint32_t polygon, Vec2 from, Vec2 to) {
  using Edge = PolygonMesh::Edge;
  const Vec2 way = to - from;
  // Neighbours share their corners' exact values, so they agree on which side of the line each is.
  const auto is_exit = [&](const Edge& edge) {
    return cross(way, edge.from - from) <= 0 && cross(way, edge.to - from) > 0;
  };
  const auto gap = [&](const Edge& edge) {
    return distance_squared(from, closest_on_segment(from, edge.from, edge.to));
  };
  const Edge* edge = nullptr;
  for (std::size_t steps = 0, misses = 0; steps <= mesh.polygons.size() + 4; ++steps) {
    const std::span<const Edge> edges = mesh.edges_of(polygon);
    if (const auto found = std::ranges::find_if(edges, is_exit); found != edges.end()) {
      edge = &*found;
      if (edge->depth_of(to) >= 0) {
        return {polygon, nullptr};
      }
    } else if (way == Vec2{} || mesh.contains(polygon, to)) {
      return {polygon, nullptr};
    } else {
      // It starts on an edge and runs along it, or outside it.
      edge = &*std::ranges::min_element(edges, {}, gap);
      ++misses;
    }
    if (edge->beyond == none || misses > 4) {
      break;
    }
    polygon = edge->beyond;
  }
  return {polygon, edge};
}

bool is_walk_clear(const PolygonMesh& mesh, const Place& from, const Vec3& to, float tolerance) {
  const WalkEnd end = walk_line(mesh, from.node, to_xz(from.point), to_xz(to));
  return end.wall == nullptr &&
         std::abs(mesh.place_in(end.polygon, to_xz(to)).point.y - to.y) <= tolerance;
}

Place slide_on(const PolygonMesh& mesh, const Place& from, Vec2 step) {
  Vec2 point = to_xz(from.point);
  Vec2 target = point + step;
  std::uint32_t polygon = from.node;
  if (mesh.contains(polygon, target)) {
    return mesh.place_in(polygon, target);
  }
  for (int walls = 0; walls < 3; ++walls) {
    const WalkEnd end = walk_line(mesh, polygon, point, target);
    if (end.wall == nullptr) {
      return mesh.place_in(end.polygon, target);
    }
    const float before = std::max(end.wall->depth_of(point), 0.F);
    const float after = std::min(end.wall->depth_of(target), -1e-12F);
    const Vec2 hit = interpolate(point, target, before / (before - after));
    const Vec2 rest = project(target - hit, end.wall->to - end.wall->from);
    polygon = end.polygon;
    point = mesh.closest_in(polygon, closest_on_segment(hit, end.wall->from, end.wall->to));
    if (dot(rest, step) <= 0) {
      break;
    }
    target = point + rest;
  }
  return mesh.place_in(polygon, point);
}

}  // namespace orrery::navigation::detail
