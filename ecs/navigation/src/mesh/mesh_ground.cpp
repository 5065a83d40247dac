#include "mesh/mesh_ground.hpp"

#include "mesh/funnel.hpp"
#include "mesh/mesh_search.hpp"
#include "mesh/mesh_walk.hpp"

namespace orrery::navigation::detail {

MeshGround::MeshGround(const NavMesh& settings, float cell, std::vector<PlacedTile> tiles,
                       std::span<const PlacedLink> links)
    : mesh(std::move(tiles), cell, settings.height), settings_(settings), cell_(cell) {
  storey = settings.height;
  mesh.connect(links, 1 + settings.radius);
}

std::optional<Place> MeshGround::nearest(const Vec3& point, float /*radius*/,
                                         std::uint32_t region) const {
  const std::optional<Place> place = mesh.nearest(point, region);
  // Inside a low building, the roof is nearer than the street.
  if (place && region == none && region_of(*place) != mesh.largest_region &&
      place->point.y - point.y > storey / 2) {
    constexpr float widest_building = 64;
    const std::optional<Place> beside = mesh.nearest(point, mesh.largest_region);
    if (beside && std::abs(beside->point.y - point.y) < place->point.y - point.y &&
        distance(beside->point, point) < widest_building / 2) {
      return beside;
    }
  }
  return place;
}

bool MeshGround::is_at(const Place& place, const Vec3& point) const {
  return distance_on_plane(place.point, point) <= settings_.radius + (2 * cell_) &&
         point.y - place.point.y >= -storey / 2;
}

Place MeshGround::slide(const Place& from, Vec2 step, float /*radius*/) const {
  return from.node < mesh.polygons.size() ? slide_on(mesh, from, step) : from;
}

bool MeshGround::is_clear(const Place& from, const Vec3& to, float /*radius*/) const {
  return is_walk_clear(mesh, from, to, storey / 2);
}

void MeshGround::find_walls(const Place& place, float /*radius*/, float reach, Walls& walls) const {
  const Vec2 point = to_xz(place.point);
  std::array<std::uint32_t, 6> polygons{place.node};
  std::size_t found = 1;
  for (std::size_t next = 0; next < found; ++next) {
    for (const PolygonMesh::Edge& edge : mesh.edges_of(polygons[next])) {
      const float depth = edge.depth_of(point);
      if (depth < 0 || squared(depth) > squared(reach) * distance_squared(edge.from, edge.to)) {
        continue;
      }
      const Vec2 offset = closest_on_segment(point, edge.from, edge.to) - point;
      const float gap = length(offset);
      if (gap >= reach) {
        continue;
      }
      if (edge.beyond == none && gap > 0) {
        walls.add({offset / gap, std::max(gap - PolygonMesh::skin, 0.F)});
      } else if (edge.beyond != none && found < polygons.size() &&
                 std::ranges::count(std::span(polygons).first(found), edge.beyond) == 0) {
        polygons[found++] = edge.beyond;
      }
    }
  }
}

std::size_t MeshGround::search(const Place& from, const Place& to, float /*radius*/,
                               SearchMemory& memory) const {
  memory.path.clear();
  if (search_passages(mesh, from, to, memory)) {
    pull_taut(mesh, from, to, storey / 2, memory);
  }
  return memory.frontier.size() + memory.steps.size();
}

std::size_t MeshGround::start_field(FlowField& field, float /*reach*/, SearchMemory& memory) const {
  find_exits(mesh, field.goal, memory, field.exits);
  return memory.frontier.size();
}

std::size_t MeshGround::trace(const FlowField& field, const Place& from, const Place& to,
                              SearchMemory& memory) const {
  memory.path.clear();
  if (follow_exits(mesh, field.exits, from, to, memory)) {
    pull_taut(mesh, from, to, storey / 2, memory);
  }
  return memory.steps.size() + 1;
}

}  // namespace orrery::navigation::detail
