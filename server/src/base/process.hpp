// The settings that belong to the whole process: signals, the limit on open files, and memory.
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

/// Gives the system the heap's free pages. glibc keeps them in an arena for each of several
/// threads, so a server whose worlds come and go would otherwise hold many times what it uses.
void return_free_memory();

}  // namespace orrery::server
