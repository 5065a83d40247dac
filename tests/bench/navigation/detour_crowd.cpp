#include "detour_crowd.hpp"

#include <algorithm>
#include <stdexcept>

#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

namespace orrery::bench {
namespace {

void require_of_peer(bool done) {
  if (!done) {
    throw std::runtime_error("Recast or Detour has failed");
  }
}

void bake_for_detour(const BoxTown& town, dtNavMesh& mesh) {
  constexpr float cell = BoxTown::radius / 2;
  constexpr float rise = 0.05F;
  const Vec3 low{0, -1, 0};
  const Vec3 high{town.side, 3, town.side};
  const auto cells = static_cast<int>(town.side / cell);
  rcContext context(false);
  rcHeightfield field;
  require_of_peer(rcCreateHeightfield(&context, field, cells, cells, &low.x, &high.x, cell, rise));
  for (int index = 0; index < cells * cells; ++index) {
    require_of_peer(
        rcAddSpan(&context, field, index % cells, index / cells, 0, 20, RC_WALKABLE_AREA, 1));
  }
  rcCompactHeightfield open;
  require_of_peer(rcBuildCompactHeightfield(&context, 36, 7, field, open));
  for (const Aabb& house : town.houses) {
    const Aabb inside = expand(house, -0.01F);
    const Vec3 bottom = inside.low - up;
    rcMarkBoxArea(&context, &bottom.x, &inside.high.x, RC_NULL_AREA, open);
  }
  rcContourSet contours;
  rcPolyMesh polygons;
  require_of_peer(rcErodeWalkableArea(&context, 2, open) && rcBuildDistanceField(&context, open) &&
                  rcBuildRegions(&context, open, 0, 64, 400) &&
                  rcBuildContours(&context, open, 1.3F, 96, contours) &&
                  rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons));
  std::fill_n(polygons.flags, polygons.npolys, 1);

  dtNavMeshCreateParams given{};
  given.verts = polygons.verts;
  given.vertCount = polygons.nverts;
  given.polys = polygons.polys;
  given.polyAreas = polygons.areas;
  given.polyFlags = polygons.flags;
  given.polyCount = polygons.npolys;
  given.nvp = polygons.nvp;
  given.walkableHeight = 1.8F;
  given.walkableRadius = BoxTown::radius;
  given.walkableClimb = 0.35F;
  std::ranges::copy(polygons.bmin, std::begin(given.bmin));
  std::ranges::copy(polygons.bmax, std::begin(given.bmax));
  given.cs = cell;
  given.ch = rise;
  given.buildBvTree = true;
  unsigned char* data = nullptr;
  int size = 0;
  require_of_peer(dtCreateNavMeshData(&given, &data, &size) &&
                  dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA)));
}

}  // namespace

struct DetourCrowd::State {
  [[nodiscard]] dtPolyRef polygon_at(const Vec3& point) const {
    const Vec3 reach{2, 2, 2};
    dtPolyRef polygon = 0;
    query.findNearestPoly(&point.x, &reach.x, &filter, &polygon, nullptr);
    return polygon;
  }

  dtNavMesh mesh;
  dtNavMeshQuery query;
  dtQueryFilter filter;
  mutable dtCrowd crowd;
};

DetourCrowd::DetourCrowd(const BoxTown& town) : state_(std::make_unique<State>()) {
  bake_for_detour(town, state_->mesh);
  dtCrowd& crowd = state_->crowd;
  require_of_peer(
      dtStatusSucceed(state_->query.init(&state_->mesh, 16384)) &&
      crowd.init(static_cast<int>(town.errands.size()), BoxTown::radius, &state_->mesh));
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5F;
  avoidance.adaptiveDivs = 5;
  avoidance.adaptiveRings = 2;
  avoidance.adaptiveDepth = 1;
  crowd.setObstacleAvoidanceParams(0, &avoidance);

  dtCrowdAgentParams agent{};
  agent.radius = BoxTown::radius;
  agent.height = 1.8F;
  agent.maxAcceleration = 8;
  agent.maxSpeed = BoxTown::speed;
  agent.collisionQueryRange = 12 * BoxTown::radius;
  agent.pathOptimizationRange = 30 * BoxTown::radius;
  agent.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
  for (const Errand& errand : town.errands) {
    require_of_peer(crowd.requestMoveTarget(crowd.addAgent(&errand.from.x, &agent),
                                            state_->polygon_at(errand.to), &errand.to.x));
  }
}

DetourCrowd::~DetourCrowd() = default;

void DetourCrowd::tick(float dt) { state_->crowd.update(dt, nullptr); }

std::size_t DetourCrowd::complete_paths() const {
  std::size_t count = 0;
  for (int index = 0; index < state_->crowd.getAgentCount(); ++index) {
    const dtCrowdAgent& agent = *state_->crowd.getAgent(index);
    count += agent.corridor.getLastPoly() == agent.targetRef ? 1U : 0U;
  }
  return count;
}

std::vector<Vec3> DetourCrowd::places() const {
  std::vector<Vec3> places(static_cast<std::size_t>(state_->crowd.getAgentCount()));
  for (int index = 0; Vec3 & place : places) {
    const dtCrowdAgent& agent = *state_->crowd.getAgent(index++);
    place = {agent.npos[0], agent.npos[1], agent.npos[2]};
  }
  return places;
}

float DetourCrowd::path_length(const Errand& errand) const {
  constexpr int most = 512;
  std::array<dtPolyRef, most> corridor;
  std::array<Vec3, most> corners;
  int polygons = 0;
  int count = 0;
  state_->query.findPath(state_->polygon_at(errand.from), state_->polygon_at(errand.to),
                         &errand.from.x, &errand.to.x, &state_->filter, corridor.data(), &polygons,
                         most);
  state_->query.findStraightPath(&errand.from.x, &errand.to.x, corridor.data(), polygons,
                                 &corners[0].x, nullptr, nullptr, &count, most);
  require_of_peer(count != 0 &&
                  distance(corners[static_cast<std::size_t>(count - 1)], errand.to) < 0.2F);
  float sum = 0;
  for (std::size_t index = 1; index < static_cast<std::size_t>(count); ++index) {
    sum += distance(corners[index - 1], corners[index]);
  }
  return sum;
}

}  // namespace orrery::bench
