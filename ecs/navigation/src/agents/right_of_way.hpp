// Who gives way where a crowd is stuck, as in a doorway. Those who go one way have a high rank
// together, and the ways take turns. One that backs off takes on most of the rank that pushed it,
// so those behind it make room too.
#pragma once

#include "agents/neighbours.hpp"

namespace orrery::navigation::detail {

/// Of a walker. It is at least 1, and one that stands has 0.
float rank_of(const StepContext& step, const Body& body);
/// If a neighbour of a higher rank presses on the agent, it changes its heading and rank.
bool give_way(Wayfinding& way, const Body& body, std::span<const Neighbour> neighbours);

}  // namespace orrery::navigation::detail
