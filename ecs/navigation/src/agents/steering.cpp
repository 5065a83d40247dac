#include "agents/steering.hpp"

#include <orrery/ecs/detail/prefetch.hpp>

#include "agents/avoidance.hpp"
#include "agents/path_following.hpp"
#include "agents/right_of_way.hpp"

namespace orrery::navigation::detail {
namespace {

/// It is stalled while it makes good less than this share of its speed.
constexpr float stalled_pace = 0.3F;
/// Most hold-ups clear by themselves in less, and giving way then only slows a crowd.
constexpr float seconds_until_stuck = 2.5F;

/// In radii. A stride that is longer must keep to its line, or it ends behind some wall.
constexpr float long_stride = 3;

void note_progress(Wayfinding& way, const Body& body, Vec2 wish, float elapsed) {
  constexpr float seconds_remembered = 0.4F;
  constexpr float longest_stall = 12;
  const float wished = length_squared(wish);
  const float pace = wished > 1e-12F ? std::clamp(dot(body.velocity, wish) / wished, -1.F, 1.F) : 1;
  way.pace =
      std::max(interpolate(way.pace, pace, std::min(elapsed / seconds_remembered, 1.F)), 0.F);
  const float stalled = way.stalled + (way.pace < stalled_pace ? elapsed : -2 * elapsed);
  way.stalled = stalled > 0 ? std::min(stalled, longest_stall) : 0;
}

void look_round(const StepContext& step, const NeighbourGrid& grid, const Walker& walker,
                const Body& body, Nearest& nearest) {
  Wayfinding& way = *walker.way;
  const Agent& agent = *walker.agent;
  const float least = least_sight(agent, step.interval);
  const float most = body.kind == Body::Kind::walking ? std::max(full_sight(agent), least) : least;
  const float sight = way.sight > 0 ? std::clamp(way.sight, least, most) : most;
  grid.find(body, sight, walker.ground->storey, nearest);
  way.sight = (nearest.full() ? nearest.list().back().gap : sight) + agent.radius;
}

/// Whether it is as near to its goal as the others who want it allow.
bool is_among_its_own(const Walker& walker, const Body& body, const Nearest& nearest) {
  const float away = distance(body.position, body.goal);
  const bool stalled = walker.way->pace < stalled_pace;
  if (!stalled && away > body.radius) {
    return false;
  }
  return std::ranges::any_of(nearest.list(), [&](const Neighbour& neighbour) {
    const Body& other = *neighbour.body;
    if (neighbour.gap > 1.5F * body.radius) {
      return false;
    }
    // Among rivals none gets to the very point, and somebody must be the first.
    const bool is_rival = other.kind == Body::Kind::walking && away < 3 * body.radius &&
                          distance(body.goal, other.goal) < body.radius + other.radius;
    const bool is_ahead = distance(other.position, body.goal) < away ||
                          dot(other.position - body.position, body.heading) > 0;
    // No wall is between two that touch, although a corner may hide one's middle from the other.
    const bool touches = neighbour.gap < body.radius / 64;
    return is_rival
               ? walker.ground->is_clear(walker.way->place, walker.way->goal.point, 0)
               : stalled && is_ahead && holds_goal_of(body, other) &&
                     (touches || walker.ground->is_clear(walker.way->place,
                                                         from_xz(other.position, other.height), 0));
  });
}

/// What it wishes for among others. It sets its rank, and may change its heading.
Vec2 wish_in_company(const StepContext& step, const Walker& walker, const Body& body,
                     const Nearest& nearest, Vec2 wish) {
  Wayfinding& way = *walker.way;
  const bool walks = walker.agent->state == AgentState::moving;
  const bool is_stuck = way.stalled > seconds_until_stuck;
  const bool drifts = walks && walker.agent->speed * step.interval <= long_stride * body.radius;
  way.rank = walks ? rank_of(step, body) : 0;
  const auto& [closest, gap] = nearest.list().front();
  if (!walks && gap < -body.radius / 4) {
    // It was put into another, and those round it must make room.
    way.heading = direction_to(*closest, body);
    way.rank = 3;
  } else if (walks && closest->fixed && gap < body.radius &&
             dot(wish, closest->position - body.position) > 0) {
    const Vec2 along = perpendicular(direction_to(body, *closest));
    wish = along * (dot(along, wish) >= 0 ? length(wish) : -length(wish));
  } else if ((is_stuck || !walks) && give_way(way, body, nearest.list())) {
    // A long stride aside would take it so far that it came back, and sent the other off in turn.
    const float most = walks ? infinity : 1.5F * body.radius / step.interval;
    wish = way.heading * std::min(0.9F * walker.agent->speed, most);
  } else if (drifts && !is_stuck) {
    // All keep to one side, and the more when they are held up, so that streams form lanes.
    wish = clamp_length(wish + (perpendicular(wish) * (0.08F + (0.3F * (1 - way.pace)))),
                        length(wish));
  }
  constexpr float inertia = 0.2F;
  return drifts ? interpolate(wish, body.velocity, inertia) : wish;
}

Vec2 avoid_all(const StepContext& step, const Walker& walker, const Body& body,
               const Nearest& nearest, Vec2 wish) {
  const Place& place = walker.way->place;
  Avoidance given{&body, wish, walker.agent->speed, step.interval, nearest.list(), {}};
  float reach = given.speed * step.interval;
  // Avoidance takes a wall to have no ends, and would turn a long stride far aside at a corner.
  if (reach > long_stride * body.radius) [[unlikely]] {
    reach = long_stride * body.radius;
    const Vec2 free = avoid(given);
    if (walker.ground->is_clear(place, place.point + from_xz(free * step.interval), 0)) {
      return free;
    }
  }
  Walls walls;
  walker.ground->find_walls(place, body.radius, reach, walls);
  given.walls = walls.list();
  return avoid(given);
}

void steer(const StepContext& step, const NeighbourGrid& grid, const Body& body) {
  const Walker walker = step.walker_of(body);
  Agent& agent = *walker.agent;
  Wayfinding& way = *walker.way;
  const std::uint32_t ticks = std::min(std::exchange(way.ticks_since_steering, 0), step.period);
  const float elapsed = static_cast<float>(ticks) * step.dt;
  if (agent.state == AgentState::arrived) {
    review_arrival(walker);
  }
  Vec2 wish = agent.state == AgentState::moving ? follow_plan(step, walker, elapsed) : Vec2{};
  Nearest nearest;
  if (agent.avoids && !body.fixed && !way.crossing) {
    look_round(step, grid, walker, body, nearest);
  }
  if (agent.state == AgentState::moving && body.kind == Body::Kind::walking) {
    note_progress(way, body, wish, elapsed);
    if (is_among_its_own(walker, body, nearest)) {
      arrive(walker);
      wish = {};
    }
  }
  const float wished = length(wish);
  way.heading = wished > 1e-6F ? wish / wished : Vec2{};
  way.rank = 0;
  if (!nearest.list().empty()) {
    wish =
        avoid_all(step, walker, body, nearest, wish_in_company(step, walker, body, nearest, wish));
  }
  agent.velocity = from_xz(wish);
}

void prefetch_plan(const StepContext& step, const Walker& walker) {
  if (walker.way->plan == Plan::corners && walker.way->corner < walker.corners().size()) {
    core::prefetch(&walker.corners()[walker.way->corner]);
  } else if (walker.way->flow < step.state->fields.size()) {
    walker.ground->prefetch_heading(step.state->fields[walker.way->flow].flow, walker.way->place);
  }
}

}  // namespace

void steer_agents(const StepContext& step, const NeighbourGrid& grid,
                  std::span<const Body> bodies) {
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    if (const Body& ahead = bodies[std::min(index + 4, bodies.size() - 1)]; ahead.steers) {
      const Piece& piece = step.pieces[ahead.handle / Piece::max_rows];
      const std::uint32_t row = piece.rows.begin + (ahead.handle % Piece::max_rows);
      core::prefetch(&piece.agents[row]);
      core::prefetch(&piece.agents[row].link);
      core::prefetch(&piece.ways[row]);
      core::prefetch(&piece.ways[row].plan);
      core::prefetch(&piece.ways[row].sight);
    }
    if (const Body& next = bodies[std::min(index + 1, bodies.size() - 1)]; next.steers) {
      prefetch_plan(step, step.walker_of(next));
    }
    if (bodies[index].steers) {
      steer(step, grid, bodies[index]);
    }
  }
}

}  // namespace orrery::navigation::detail
