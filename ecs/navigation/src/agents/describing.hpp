// Gives a body to each agent that steers in this step, or that one of those may see.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

void describe_agents(StepContext& step, Piece& piece, const Bands& watched, Findings& findings);

}  // namespace orrery::navigation::detail
