// Which way an agent's plan leads from where it is. It moves the plan on, notices when the agent
// has been pushed off it, and when it has arrived.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

/// The velocity that it would take alone. It must be moving, and afterwards may not be.
Vec2 follow_plan(const StepContext& step, const Walker& walker, float elapsed);
void arrive(const Walker& walker);
/// Sends an agent that had arrived off again, if it or its goal has moved away.
void review_arrival(const Walker& walker);

}  // namespace orrery::navigation::detail
