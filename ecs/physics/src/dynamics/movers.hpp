// The bodies that a step moves: reading them from their components, moving them through the
// sub-steps, and writing them back.
#pragma once

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

/// Makes movers of `step.woken`, after those that there are.
void add_woken_movers(StepContext& step);

/// For one sub-step. Unless that is the first, it also repeats what the constraints did in the one
/// before. That is their warm start, with no pass over the contacts.
void accelerate_movers(StepContext& step, bool first);
void advance_movers(StepContext& step);

/// Writes one mover's components and its proxy. Any thread may call it.
void write_back(StepContext& step, std::size_t index);
/// Tells the world and the trees of what has been written.
void publish_movers(StepContext& step);

}  // namespace orrery::physics::detail
