// The settings that belong to the whole process: signals and the limit on open files.
#pragma once

#include <atomic>

namespace orrery::server {

/// From now on SIGINT and SIGTERM set the returned flag. A second one ends the process at once.
const std::atomic<bool>& catch_stop_signals();

/// From now on SIGHUP does not end the process.
void catch_reload_signal();
/// Whether one has come since the last call.
bool take_reload_signal();

/// Raises the limit on open files as far as the process may, because each client takes one.
void allow_many_connections();

}  // namespace orrery::server
