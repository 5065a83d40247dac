#include "world/validation.hpp"

#include <optional>

#include <orrery/ecs/text.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::navigation::detail {
namespace {

void require(std::string_view name, float value, float low, float high) {
  if (!(value >= low) || value > high) {
    throw Error(std::string(name) + " is " + to_text(value) + ", and must be from " + to_text(low) +
                " to " + to_text(high));
  }
}

void require_size(std::string_view name, const Vec3& size, float least) {
  for (const float side : {size.x, size.y, size.z}) {
    require(name, side, least, 2 * max_coordinate);
  }
}

template <class T>
std::optional<T> baked(const core::BakedEntity& entity) {
  const std::span<const std::byte> bytes = entity.bytes_of(component_type<T>);
  return bytes.empty() ? std::nullopt : std::optional(core::load<T>(bytes.data()));
}

}  // namespace

void check_agent(const Agent& agent, bool has_parent) {
  require("Agent.radius", agent.radius, least_radius, max_radius);
  require("Agent.speed", agent.speed, 0, max_speed);
  require("Agent.stop_distance", agent.stop_distance, 0, max_coordinate);
  require("Agent.lift", agent.lift, -max_radius, max_radius);
  if (has_parent) {
    throw Error("an Agent cannot have a Parent");
  }
}

void check_radius(float radius) { require("the radius", radius, 0, max_radius); }

void check_point(const char* name, const Vec3& point) {
  for (const float part : {point.x, point.y, point.z}) {
    require(std::string("a part of ") + name, part, -max_coordinate, max_coordinate);
  }
}

void check_grid(const NavGrid& grid) {
  require("NavGrid.cell", grid.cell, 0.05F, 1000);
  if (!grid.asset.view().empty() && (grid.columns != 0 || grid.rows != 0)) {
    throw Error("a NavGrid takes an asset, or else columns and rows, and not both");
  }
  if (grid.asset.view().empty()) {
    require("with no asset, NavGrid.columns", static_cast<float>(grid.columns), 1,
            NavGrid::max_side);
    require("with no asset, NavGrid.rows", static_cast<float>(grid.rows), 1, NavGrid::max_side);
  }
}

void check_mesh(const NavMesh& mesh) {
  require("NavMesh.radius", mesh.radius, 0.05F, max_radius);
  require("NavMesh.height", mesh.height, 0.2F, max_radius);
  require("NavMesh.step_height", mesh.step_height, 0, mesh.height / 2);
  require("NavMesh.max_slope", mesh.max_slope, 0, 1.5F);
  if (mesh.cell != 0) {
    require("NavMesh.cell", mesh.cell, std::max(mesh.radius / 16, 0.025F), 4 * mesh.radius);
  }
  require_size("a part of NavMesh.size", mesh.size, mesh.size == Vec3{} ? 0 : 0.1F);
}

void check_obstacle(const NavObstacle& obstacle) {
  require_size("a part of NavObstacle.size", obstacle.size, 0);
  check_point("NavObstacle.centre", obstacle.centre);
}

void check_baked_entity(const core::BakedEntity& entity) {
  if (const auto agent = baked<Agent>(entity)) {
    check_agent(*agent, baked<Parent>(entity).has_value());
    check_point("the Position", baked<Position>(entity).value_or(Position{}));
  }
  if (const auto destination = baked<Destination>(entity)) {
    check_point("the Destination", *destination);
  }
  if (const auto grid = baked<NavGrid>(entity)) {
    check_grid(*grid);
  }
  if (const auto mesh = baked<NavMesh>(entity)) {
    check_mesh(*mesh);
  }
  if (const auto obstacle = baked<NavObstacle>(entity)) {
    check_obstacle(*obstacle);
  }
  if (const auto link = baked<NavLink>(entity)) {
    check_point("NavLink.from", link->from);
    check_point("NavLink.to", link->to);
  }
}

}  // namespace orrery::navigation::detail
