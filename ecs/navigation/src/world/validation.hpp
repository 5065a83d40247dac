// The values that navigation can take. Each check throws Error, with what is wrong.
#pragma once

#include <orrery/ecs/detail/entity_check.hpp>
#include <orrery/navigation/agent.hpp>
#include <orrery/navigation/ground.hpp>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

inline constexpr float least_radius = 0.01F;
inline constexpr float max_radius = 100;
inline constexpr float max_speed = 1000;

/// The quick form of `check_agent`.
inline bool is_sound(const Agent& agent) {
  return agent.radius >= least_radius && agent.radius <= max_radius && agent.speed >= 0 &&
         agent.speed <= max_speed && agent.stop_distance >= 0 &&
         agent.stop_distance <= max_coordinate && std::abs(agent.lift) <= max_radius;
}

void check_agent(const Agent& agent, bool has_parent);
void check_radius(float radius);
void check_point(const char* name, const Vec3& point);
void check_grid(const NavGrid& grid);
void check_mesh(const NavMesh& mesh);
void check_obstacle(const NavObstacle& obstacle);
void check_baked_entity(const core::BakedEntity& entity);

}  // namespace orrery::navigation::detail
