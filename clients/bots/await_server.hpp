// Waits for a server that is still starting, and for its host name too.
#pragma once

#include <atomic>

#include "run_options.hpp"

namespace orrery::bots {

/// Returns once the server has sent anything, even a refusal, or at once if the options have no
/// patience. Throws std::runtime_error if that runs out, or if `stop` is set.
void await_server(const RunOptions& run_options, const std::atomic<bool>& stop);

}  // namespace orrery::bots
