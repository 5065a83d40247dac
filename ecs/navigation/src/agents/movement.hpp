// The last part of a step: agents move by their velocities, over the ground or across a link.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

/// Stamps the blocks in which a Position has changed with `version`.
void move_agents(const StepContext& step, const Piece& piece, std::uint64_t version);

}  // namespace orrery::navigation::detail
