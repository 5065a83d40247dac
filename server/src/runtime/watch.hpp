// `run --watch`: serves, and whenever the program or a scene's file is saved, goes on with the new
// version in the same process and on the same sockets.
#pragma once

#include <atomic>

#include "base/log.hpp"
#include "runtime/serve.hpp"

namespace orrery::server {

/// As `serve`, but for a reload it does not return. It is also how a trial starts.
void serve_and_watch(const Application& application, RunOptions options,
                     const std::atomic<bool>& stop, LogFormat format);

}  // namespace orrery::server
