#include "agents/movement.hpp"

namespace orrery::navigation::detail {
namespace {

/// Gives where its feet then are.
Vec3 cross_link(const StepContext& step, const Walker& walker, const Vec3& feet) {
  Wayfinding& way = *walker.way;
  Agent& agent = *walker.agent;
  const Vec3 end = in_range(walker.waypoint(way.corner)) ? walker.waypoint(way.corner) : feet;
  const Vec3 next = move_towards(feet, end, agent.speed * step.dt);
  agent.velocity = (next - feet) / step.dt;
  way.unchecked += step.dt;
  // A system that moves it may land it beside the end, or never get it there.
  const bool is_over = agent.manual
                           ? (distance_on_plane(feet, end) < agent.radius &&
                              std::abs(feet.y - end.y) < walker.ground->storey) ||
                                 !(way.unchecked * agent.speed <
                                   (3 * distance(way.place.point, end)) + (2 * agent.speed))
                           : next == end;
  if (is_over) {
    way.crossing = false;
    way.unchecked = 0;
    way.ticks_since_steering = Wayfinding::long_ago;
    agent.link = {};
    agent.velocity.y = 0;
    if (const std::optional<Place> place = walker.ground->nearest(end, agent.radius, none)) {
      // An obstacle may have come to the end meanwhile.
      way.place = *place;
      return place->point;
    }
  }
  return next;
}

/// The seconds for which it walks in this tick. Far from the origin, rounding would bend or swallow
/// the short steps of a high tick rate, so there it takes one for each time that it steers.
float seconds_of_step(const StepContext& step, const Walker& walker) {
  const Vec3& point = walker.way->place.point;
  const float shortest = std::max(std::abs(point.x), std::abs(point.z)) * 4e-6F;
  if (walker.agent->speed * step.dt >= shortest) [[likely]] {
    return step.dt;
  }
  return step.state->steps % step.period == 0 ? step.interval : 0;
}

}  // namespace

void move_agents(const StepContext& step, const Piece& piece, std::uint64_t version) {
  for (std::uint32_t block = piece.rows.begin; block < piece.rows.end;) {
    const std::uint32_t end =
        std::min(((block / core::block_rows) + 1) * core::block_rows, piece.rows.end);
    bool moved = false;
    for (std::uint32_t row = block; row < end; ++row) {
      if (!piece.ways[row].crossing && (piece.ways[row].stamp == 0 || piece.agents[row].manual)) {
        continue;
      }
      const Walker walker = step.walker_at(piece, row);
      walker.ground->prefetch(piece.ways[std::min(row + 8, piece.rows.end - 1)].place.node);
      const Agent& agent = *walker.agent;
      Place& place = walker.way->place;
      const Vec3 lift = up * (walker.ground->storey != infinity ? agent.lift : 0);
      Vec3 feet;
      if (walker.way->crossing) {
        feet = cross_link(step, walker, piece.positions[row] - lift);
      } else if (const Vec2 velocity = velocity_of(agent); velocity != Vec2{}) {
        place = walker.ground->slide(place, velocity * seconds_of_step(step, walker), agent.radius);
        feet = place.point;
      } else {
        feet = place.point;
      }
      if (!agent.manual && piece.positions[row] != feet + lift) {
        piece.positions[row] = feet + lift;
        moved = true;
      }
    }
    if (moved) {
      core::Rows{piece.rows.chunk, block, end}.mark_written(core::built_in::position, version);
    }
    block = end;
  }
}

}  // namespace orrery::navigation::detail
