// Chooses a velocity that avoids walls and neighbours. There are three kinds of limit:
//
// 1. It goes into no wall before it next steers.
// 2. It closes at most half the gap to any neighbour in that time. Standing still keeps both of
//    these, so they can always be kept, and no overlap comes about however dense the crowd is.
// 3. It takes its share of steering clear of each neighbour for a while. This is ORCA (van den
// Berg,
//    Guy, Lin and Manocha). In a crush these limits are dropped, from the furthest neighbour
//    inwards.
#pragma once

#include "agents/neighbours.hpp"

namespace orrery::navigation::detail {

/// The widest gap at which a neighbour matters.
inline float full_sight(const Agent& agent) {
  return (2 * agent.radius) + std::min(1.5F * agent.speed, 16 * agent.radius);
}

/// It takes in all that the agent could touch before it next steers.
inline float least_sight(const Agent& agent, float interval) {
  return (1.5F * agent.radius) + (2 * agent.speed * interval);
}

struct Avoidance {
  const Body* body;
  Vec2 wish;
  float speed;
  /// Seconds until it next steers.
  float interval;
  /// There is at least one.
  std::span<const Neighbour> neighbours;
  std::span<const Walls::Wall> walls;
};

/// Of length 1, also if they are at one point.
Vec2 direction_to(const Body& own, const Body& other);
/// Whether the other has arrived where the agent is going, or stands for good on its goal.
bool holds_goal_of(const Body& own, const Body& other);
Vec2 avoid(const Avoidance& given);

}  // namespace orrery::navigation::detail
