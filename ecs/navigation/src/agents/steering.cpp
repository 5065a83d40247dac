#include "agents/steering.hpp"

#include <orrery/ecs/detail/prefetch.hpp>

#include "agents/avoidance.hpp"
#include "agents/path_following.hpp"

namespace orrery::navigation::detail {
namespace {

/// It is stalled while it makes good less than this share of its speed.
#define stalled_pace tune(6, 0.3F)

void note_progress(const Walker& walker, const Body& body, Vec2 wish, float elapsed) {
  Wayfinding& way = *walker.way;
  const float wished = length_squared(wish);
  const float pace = wished > 0 ? std::clamp(dot(body.velocity, wish) / wished, -1.F, 1.F) : 1;
  way.pace = std::max(way.pace + ((pace - way.pace) * std::min(elapsed / tune(7, 0.4F), 1.F)), 0.F);
  const float stalled = way.stalled + (way.pace < stalled_pace ? elapsed : -2 * elapsed);
  way.stalled = stalled > 0 ? std::min(stalled, tune(8, 12)) : 0;
}

void look_round(const StepContext& step, const NeighbourGrid& grid, const Walker& walker,
                const Body& body, Nearest& nearest) {
  Wayfinding& way = *walker.way;
  const Agent& agent = *walker.agent;
  // All that it could touch before it next steers.
  const float least = agent.radius + (2 * agent.speed * step.interval);
  const float most = body.kind == Body::Kind::walking ? std::max(full_sight(agent), least) : least;
  const float sight = way.sight > 0 ? std::clamp(way.sight, least, most) : most;
  grid.find(body, sight, walker.ground->storey, nearest);
  way.sight = nearest.full() ? nearest.list().back().gap + agent.radius : sight + agent.radius;
}

bool meets_settled(const Walker& walker, const Body& body, const Nearest& nearest) {
  if (walker.way->pace > tune(9, 0.5F)) {
    return false;
  }
  const float own = distance_squared(body.position, body.goal);
  return std::ranges::any_of(nearest.list(), [&](const Neighbour& neighbour) {
    const Body& other = *neighbour.body;
    const bool is_ahead = distance_squared(other.position, body.goal) < own ||
                          dot(other.position - body.position, body.heading) > 0;
    return neighbour.gap < tune(10, 1.F) * body.radius && holds_goal_of(body, other) && is_ahead &&
           walker.ground->is_clear(walker.way->place, from_xz(other.position, other.height), 0);
  });
}

/// Those who go one way have the right of way together, and the ways take turns.
float rank_of(const StepContext& step, Vec2 heading) {
  const auto turn =
      static_cast<std::uint64_t>(static_cast<double>(step.state->steps) * step.dt / tune(11, 15));
  const Vec2 favoured = turn % 2 == 0 ? Vec2{0.92F, 0.39F} : Vec2{-0.92F, -0.39F};
  return 2 + dot(heading, favoured);
}

/// Makes way for a neighbour that presses on it with a better right, which it then has itself.
Vec2 give_way(const Walker& walker, const Body& body, const Nearest& nearest, float own_rank,
              Vec2 wish) {
  Wayfinding& way = *walker.way;
  const Body* strongest = nullptr;
  float rank = own_rank + tune(12, 0.1F);
  for (const auto& [other, gap] : nearest.list()) {
    if (gap > body.radius * tune(13, 1.F)) {
      break;
    }
    if (other->rank > rank &&
        dot(other->heading, body.position - other->position) >
            tune(14, 0.3F) * (body.radius + other->radius + gap) &&
        dot(other->heading, way.heading) < tune(15, 0.2F) &&
        !(body.kind == Body::Kind::arrived && other->kind == Body::Kind::walking &&
          holds_goal_of(*other, body))) {
      strongest = other;
      rank = other->rank;
    }
  }
  if (strongest == nullptr) {
    return wish;
  }
  const Vec2 away = direction_to(*strongest, body);
  const Vec2 aside =
      perpendicular(strongest->heading) * (cross(strongest->heading, away) > 0 ? 1.F : -1.F);
  way.heading = normalize(away + (aside * tune(16, 0.7F)));
  way.rank = rank - (own_rank > 0 ? tune(17, 0.05F) : tune(18, 0.4F));
  return way.heading * (walker.agent->speed * tune(19, 0.5F));
}

void steer(const StepContext& step, const NeighbourGrid& grid, const Body& body) {
  const Walker walker = step.walker_of(body);
  Agent& agent = *walker.agent;
  Wayfinding& way = *walker.way;
  const float elapsed =
      static_cast<float>(std::min(std::exchange(way.ticks_since_steering, 0), step.period)) *
      step.dt;
  if (agent.state == AgentState::arrived) {
    review_arrival(walker);
  }
  Vec2 wish = agent.state == AgentState::moving ? follow_plan(step, walker, elapsed) : Vec2{};
  Nearest nearest;
  if (agent.avoids && !body.fixed && !way.crossing) {
    look_round(step, grid, walker, body, nearest);
  }
  if (agent.state == AgentState::moving && body.kind == Body::Kind::walking) {
    note_progress(walker, body, wish, elapsed);
    if (meets_settled(walker, body, nearest)) {
      arrive(walker);
      wish = {};
    }
  }
  const float wished = length(wish);
  way.heading = wished > 0 ? wish / wished : Vec2{};
  way.rank = 0;
  if (nearest.list().empty()) {
    agent.velocity = from_xz(wish);
    return;
  }

  const bool walks = agent.state == AgentState::moving;
  const bool is_stuck = walks && way.stalled > tune(20, 0.3F);
  way.rank = is_stuck ? rank_of(step, way.heading) : (walks ? tune(26, 0.9F) : 0);
  const Vec2 own_wish = wish;
  // All keep to one side, so that streams form lanes.
  wish = clamp_length(
      wish + (perpendicular(wish) * (tune(21, 0.02F) + (tune(22, 0.5F) * (1 - way.pace)))), wished);
  if (is_stuck || !walks) {
    wish = give_way(walker, body, nearest, way.rank, wish);
  }
  (void)own_wish;
  if (walks) wish = interpolate(wish, body.velocity, tune(23, 0));
  Walls walls;
  walker.ground->find_walls(way.place, agent.radius, agent.speed * step.interval, walls);
  const float squeeze = std::clamp((way.stalled - tune(24, 6)) / tune(25, 4), 0.F, 1.F);
  agent.velocity = from_xz(
      avoid({&body, wish, agent.speed, step.interval, squeeze, nearest.list(), walls.list()}));
}

}  // namespace

void steer_agents(const StepContext& step, const NeighbourGrid& grid,
                  std::span<const Body> bodies) {
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    if (const Body& ahead = bodies[std::min(index + 3, bodies.size() - 1)]; ahead.steers) {
      const Piece& piece = step.pieces[ahead.handle / Piece::max_rows];
      const std::uint32_t row = piece.rows.begin + (ahead.handle % Piece::max_rows);
      core::prefetch(&piece.agents[row]);
      core::prefetch(&piece.agents[row].link);
      core::prefetch(&piece.ways[row]);
      core::prefetch(&piece.ways[row].plan);
      core::prefetch(&piece.ways[row].sight);
    }
    if (bodies[index].steers) {
      steer(step, grid, bodies[index]);
    }
  }
}

}  // namespace orrery::navigation::detail
