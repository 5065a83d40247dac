// `replay --serve`: plays a recording to spectators, and moves about in it as its Timeline says.
// The calling thread is the tick thread.
#pragma once

#include <atomic>

#include "cli/replay.hpp"
#include "runtime/serve.hpp"

namespace orrery::server {

/// Returns when `stop` is set.
void serve_recording(const Application& application, const OpenOptions& open,
                     const ReplayOptions& replay, const ServeOptions& options,
                     const std::atomic<bool>& stop, Log& log);

}  // namespace orrery::server
