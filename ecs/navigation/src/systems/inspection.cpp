#include <orrery/navigation/agent.hpp>
#include <orrery/navigation/detail/inspection.hpp>

#include "agents/navigation_state.hpp"
#include "world/grounds.hpp"
#include "world/validation.hpp"

namespace orrery::navigation::detail {
namespace {

Grounds& current_grounds(World& world) {
  Grounds& grounds = *Cache<Grounds>(world);
  grounds.refresh();
  return grounds;
}

GridPicture picture_of(const GridBuilder& builder) {
  const GridLayout& layout = builder.layout();
  GridPicture picture{layout.origin, layout.cell, layout.columns, layout.rows, {}};
  const Grid& grid = builder.ground(1).grid;
  picture.costs.reserve(grid.inside().size());
  for (int z = 1; z <= layout.rows; ++z) {
    const std::span<const std::uint8_t> row = grid.costs_of(z);
    picture.costs.insert(picture.costs.end(), row.begin(), row.end());
  }
  return picture;
}

MeshPicture picture_of(const MeshBuilder& builder) {
  const PolygonMesh& mesh = builder.ground().mesh;
  MeshPicture picture;
  picture.radius = builder.radius();
  for (const PolygonMesh::Polygon& polygon : mesh.polygons) {
    for (const Vec3& corner : polygon.surface) {
      picture.triangles.push_back(corner + from_xz(polygon.origin));
    }
  }
  for (const PolygonMesh::Edge& edge : mesh.edges) {
    if (edge.beyond == none) {
      picture.walls.push_back(mesh.place_in(edge.polygon, edge.from).point);
      picture.walls.push_back(mesh.place_in(edge.polygon, edge.to).point);
    }
  }
  for (const PolygonMesh::Link& link : mesh.links) {
    picture.links.push_back({link.from.point, link.to.point});
  }
  return picture;
}

}  // namespace

bool navigates(const World& world) {
  return world.resources().find(NavigationState::resource) != nullptr;
}

std::uint64_t ground_fingerprint(World& world) {
  const Grounds& grounds = current_grounds(world);
  const float height = grounds.grid() != nullptr ? grounds.grid()->layout().origin.y : 0;
  return grounds.fingerprint() + std::bit_cast<std::uint32_t>(height);
}

GroundPicture picture_of_ground(World& world) {
  const Grounds& grounds = current_grounds(world);
  GroundPicture picture;
  if (grounds.grid() != nullptr) {
    picture.grid = picture_of(*grounds.grid());
  }
  for (const MeshBuilder* mesh : grounds.meshes()) {
    picture.meshes.push_back(picture_of(*mesh));
  }
  return picture;
}

std::vector<PathPoint> path_of(World& world, Entity agent) {
  const auto* settings = world.find<Agent>(agent);
  const auto* way = world.find<Wayfinding>(agent);
  if (settings == nullptr || way == nullptr || !world.has<PathPoint>(agent) ||
      !is_sound(*settings) || way->plan == Plan::stand) {
    return {};
  }
  const Grounds& grounds = current_grounds(world);
  const Ground* ground = grounds.for_radius(settings->radius);
  const std::vector<SharedField>& fields = Resource<NavigationState>(world)->fields;
  if (ground == nullptr || !ground->has(way->place)) {
    return {};
  }
  if (way->plan == Plan::headings && way->flow < fields.size()) {
    return grounds.with_memory([&](SearchMemory& memory) {
      ground->trace(fields[way->flow].flow, way->place, way->goal, memory);
      return memory.path;
    });
  }
  std::vector<PathPoint> path{{way->place.point, settings->link}};
  const Buffer<const PathPoint> corners = world.read_buffer<PathPoint>(agent);
  path.insert(path.end(), corners.begin() + std::min<std::size_t>(way->corner, corners.size()),
              corners.end());
  path.push_back({way->goal.point});
  if (ground->storey == infinity) {
    path.back().point.y = way->place.point.y;
  }
  return path;
}

Bake bake_meshes(World& world) {
  const Grounds& grounds = current_grounds(world);
  if (!grounds.bake_fault().empty()) {
    throw Error(grounds.bake_fault());
  }
  if (grounds.meshes().empty()) {
    throw Error("it has no NavMesh, or lacks the module \"physics\", or has a NavGrid instead");
  }
  TilesByFingerprint tiles;
  Bake bake;
  for (const MeshBuilder* mesh : grounds.meshes()) {
    mesh->list_tiles(tiles);
    bake.polygons += mesh->ground().mesh.polygons.size();
  }
  bake.tiles = tiles.size();
  bake.bytes = write_tiles(tiles);
  return bake;
}

WorkDone work_done(World& world) { return current_grounds(world).work; }

bool is_plan(const ComponentType& type) { return &type == &component_type<Wayfinding>; }

}  // namespace orrery::navigation::detail
