// The first part of a step. It takes in what has happened to each agent from outside: a new place,
// a new goal, a change of the ground. It writes no Position, so agents can read their targets'.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

/// Fills the piece's attendance.
void track_agents(StepContext& step, const Piece& piece, Findings& findings);

}  // namespace orrery::navigation::detail
