#include "agents/right_of_way.hpp"

#include "agents/avoidance.hpp"

namespace orrery::navigation::detail {

float rank_of(const StepContext& step, const Body& body) {
  constexpr double seconds_per_turn = 30;
  const auto turn = static_cast<std::uint64_t>(static_cast<double>(step.state->steps) * step.dt /
                                               seconds_per_turn);
  // It lies along no axis, so that no street is square to it.
  const Vec2 favoured = Vec2{0.92F, 0.39F} * (turn % 2 == 0 ? 1.F : -1.F);
  const Vec2 way = body.goal - body.position;
  // Two of one stream can wedge each other too.
  const float luck = static_cast<float>(core::combine(turn, body.index) % 1024) / 5120;
  return 2 + (dot(way, favoured) / (length(way) + 1e-6F)) + luck;
}

bool give_way(Wayfinding& way, const Body& body, std::span<const Neighbour> neighbours) {
  const Body* strongest = nullptr;
  float rank = way.rank;
  for (const auto& [other, gap] : neighbours) {
    // One that stands steps aside only at the last moment, or a passer-by would stir a whole crowd.
    if (gap > body.radius * (way.rank > 0 ? 4.F : 1.5F)) {
      break;
    }
    const float apart = body.radius + other->radius + gap;
    const bool presses = dot(other->heading, body.position - other->position) > 0.2F * apart &&
                         dot(other->heading, way.heading) < 0.7F;
    if (other->rank > rank && presses &&
        (other->kind != Body::Kind::walking || !holds_goal_of(*other, body))) {
      strongest = other;
      rank = other->rank;
    }
  }
  if (strongest == nullptr) {
    return false;
  }
  const Vec2 away = direction_to(*strongest, body);
  const float side = cross(strongest->heading, away) > 0 ? 0.7F : -0.7F;
  way.heading = normalize_or(away + (perpendicular(strongest->heading) * side));
  way.rank = std::min(rank, 4.F) - (way.rank > 0 ? 0.3F : 0.8F);
  return true;
}

}  // namespace orrery::navigation::detail
