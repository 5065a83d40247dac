#include "agents/describing.hpp"

#include <orrery/ecs/detail/prefetch.hpp>

#include "agents/avoidance.hpp"

namespace orrery::navigation::detail {
namespace {

Body::Kind kind_of(const Agent& agent) {
  if (!agent.avoids) {
    return Body::Kind::ghost;
  }
  const Body::Kind still =
      agent.state == AgentState::arrived ? Body::Kind::arrived : Body::Kind::idle;
  return agent.state == AgentState::moving ? Body::Kind::walking : still;
}

}  // namespace

void describe_agents(StepContext& step, Piece& piece, const Bands& watched, Findings& findings) {
  const std::span attendance(&step.attendance[piece.first], piece.rows.end - piece.rows.begin);
  std::array<std::uint32_t, Piece::max_rows + 1> chosen;
  std::uint32_t count = 0;
  for (std::uint32_t offset = 0; const auto& [z, radius, steers] : attendance) {
    chosen[count] = offset++;
    count +=
        core::any_holds(steers, core::all_hold(radius > 0, watched.touches(z, radius))) ? 1U : 0U;
  }

  const auto first_handle =
      static_cast<std::uint32_t>(&piece - step.pieces.data()) * Piece::max_rows;
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::uint32_t ahead = piece.rows.begin + chosen[std::min(index + 6, count - 1)];
    core::prefetch(&piece.agents[ahead].state);
    core::prefetch(&piece.ways[ahead]);
    core::prefetch(&piece.ways[ahead].pace);
    const std::uint32_t row = piece.rows.begin + chosen[index];
    const Agent& agent = piece.agents[row];
    Wayfinding& way = piece.ways[row];
    way.pace = way.pace >= 0 ? std::min(way.pace, 1.F) : 0;
    step.bodies[piece.first + index] = {
        .position = to_xz(way.place.point),
        .velocity = velocity_of(agent),
        .heading = length_squared(way.heading) < 2 ? way.heading : Vec2{},
        .goal = to_xz(way.goal.point),
        .radius = agent.radius,
        .height = way.place.point.y,
        .rank = way.rank,
        .index = piece.rows.chunk->entities[row].index(),
        .handle = first_handle + chosen[index],
        .kind = kind_of(agent),
        .steers = attendance[chosen[index]].steers,
        .fixed = agent.speed == 0,
        .delay = static_cast<std::uint8_t>(255 * (1 - way.pace))};
    findings.sights += agent.avoids ? static_cast<std::uint32_t>(100 * full_sight(agent)) : 0;
    findings.seen += agent.avoids ? 1U : 0U;
  }
  piece.bodies = count;
}

}  // namespace orrery::navigation::detail
