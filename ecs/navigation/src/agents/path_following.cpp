#include "agents/path_following.hpp"

namespace orrery::navigation::detail {
namespace {

constexpr float seconds_between_checks = 0.5F;
/// It is at a point when it is this near.
constexpr float nearness = 0.02F;

/// Far from the origin, the last short steps towards a point are lost to rounding.
float nearness_of(const StepContext& step, const Walker& walker) {
  const Vec3& point = walker.way->place.point;
  const float lost = std::max(std::abs(point.x), std::abs(point.z)) * 1e-7F;
  return std::max(nearness, lost * static_cast<float>(step.period));
}

/// On a mesh, height counts.
float distance_to_goal(const Walker& walker) {
  const Wayfinding& way = *walker.way;
  return walker.ground->storey != infinity ? distance(way.place.point, way.goal.point)
                                           : distance_on_plane(way.place.point, way.goal.point);
}

float stop_distance_of(const StepContext& step, const Walker& walker) {
  const Agent& agent = *walker.agent;
  if (!walker.way->target) {
    return std::max({agent.stop_distance, nearness_of(step, walker), agent.radius / 16});
  }
  const auto* target = step.world->find<Agent>(walker.way->target);
  const float radius = target != nullptr && target->radius > 0 ? target->radius : 0;
  return std::max(agent.stop_distance, 1.25F * (agent.radius + radius));
}

/// It does not overshoot the point before it next steers.
Vec2 velocity_to(const StepContext& step, const Walker& walker, const Vec3& point) {
  return clamp_length(to_xz(point - walker.way->place.point) / step.interval, walker.agent->speed);
}

Vec2 follow_headings(const StepContext& step, const Walker& walker, const SharedField& field) {
  Wayfinding& way = *walker.way;
  const Agent& agent = *walker.agent;
  const Vec2 heading = walker.ground->heading(field.flow, way.place);
  const float near = std::max(4 + (2 * distance_on_plane(field.flow.goal.point, way.goal.point)),
                              8 * agent.radius);
  if ((heading == Vec2{} || distance_on_plane(way.place.point, way.goal.point) < near) &&
      walker.ground->is_direct(way.place, way.goal.point, agent.radius)) {
    return velocity_to(step, walker, way.goal.point);
  }
  if (heading == Vec2{} && way.unchecked >= seconds_between_checks) {
    way.waiting = true;
  }
  if (const float stride = agent.speed * step.interval; stride > walker.ground->heading_reach) {
    return velocity_to(step, walker,
                       walker.ground->look_along(field.flow, way.place, stride, agent.radius));
  }
  return heading * agent.speed;
}

/// Takes it past the corners that it has reached, or need not go to. True if it is then on a link.
bool pass_corners(const StepContext& step, const Walker& walker, bool checks) {
  Wayfinding& way = *walker.way;
  const Agent& agent = *walker.agent;
  const float stride = agent.speed * step.interval;
  const float reached = nearness_of(step, walker);
  for (const std::span<const PathPoint> corners = walker.corners(); way.corner < corners.size();
       ++way.corner) {
    const Vec3& corner = walker.waypoint(way.corner);
    const Vec3& next = walker.waypoint(way.corner + 1);
    const float away = std::abs(corner.y - way.place.point.y) < walker.ground->storey
                           ? distance_on_plane(way.place.point, corner)
                           : infinity;
    if (const Entity link = corners[way.corner].link) {
      // In a queue for a link, not all can stand on its start.
      if (away > reached + (way.stalled > 0 ? 3 * agent.radius : 0)) {
        break;
      }
      walker.agent->link = link;
      way.crossing = true;
      way.unchecked = 0;
      ++way.corner;
      return true;
    }
    const bool is_near = away < (3 * agent.radius) + stride;
    const bool passed = away < reached ||
                        (is_near && walker.ground->is_clear(way.place, next, 0)) ||
                        (!is_near && (checks || away < 2) &&
                         walker.ground->is_direct(way.place, next, agent.radius));
    if (!passed) {
      break;
    }
  }
  return false;
}

/// If it cannot see where it is going, it goes back a corner, or asks for a new path. It may cut
/// that corner and lose sight again for ever, so it goes back only to a near one, and not every
/// time.
void check_sight(const StepContext& step, const Walker& walker) {
  Wayfinding& way = *walker.way;
  way.unchecked = 0;
  if (walker.ground->is_clear(way.place, walker.waypoint(way.corner), 0)) {
    return;
  }
  const std::span<const PathPoint> corners = walker.corners();
  const bool has_last =
      way.corner != 0 && way.corner <= corners.size() && !corners[way.corner - 1].link;
  const float back = has_last ? distance(way.place.point, walker.waypoint(way.corner - 1)) : 0;
  if (back > 4 * nearness && back < 8 * walker.agent->radius &&
      core::combine(step.state->steps, walker.entity().index()) % 4 != 0 &&
      distance(to_xz(way.goal.point), way.planned) < nearness &&
      walker.ground->is_clear(way.place, walker.waypoint(way.corner - 1), 0)) {
    --way.corner;
  } else {
    way.waiting = true;
  }
}

}  // namespace

Vec2 follow_plan(const StepContext& step, const Walker& walker, float elapsed) {
  Wayfinding& way = *walker.way;
  way.unchecked = way.unchecked >= 0 ? way.unchecked + elapsed : 0;
  if (distance_on_plane(way.place.point, way.goal.point) <= stop_distance_of(step, walker) &&
      walker.ground->is_clear(way.place, way.goal.point, 0)) {
    arrive(walker);
    return {};
  }
  if (way.plan == Plan::headings) {
    const SharedField* field = step.field_of(walker);
    return field != nullptr ? follow_headings(step, walker, *field) : Vec2{};
  }
  const bool checks = way.unchecked >= seconds_between_checks;
  if (pass_corners(step, walker, checks)) {
    return {};
  }
  if (checks) {
    check_sight(step, walker);
  }
  return velocity_to(step, walker, walker.waypoint(way.corner));
}

void arrive(const Walker& walker) {
  walker.stop(AgentState::arrived);
  walker.way->rest_distance = distance_to_goal(walker);
}

void review_arrival(const Walker& walker) {
  const Wayfinding& way = *walker.way;
  const Agent& agent = *walker.agent;
  const float slack =
      way.target ? agent.radius : std::max(4 * agent.radius, 0.25F * way.rest_distance);
  if (distance_to_goal(walker) > std::max(way.rest_distance, agent.stop_distance) + slack) {
    walker.set_off();
  }
}

}  // namespace orrery::navigation::detail
