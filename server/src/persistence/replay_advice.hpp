// The command that rebuilds a world up to a tick, for a crash report. Each ends where the tick
// goes.
#pragma once

#include <string>

#include "persistence/setup.hpp"

namespace orrery::server {

std::string replay_advice(const std::string& directory);
/// For a world that is not recorded.
std::string simulate_advice(const Application& application, const OpenOptions& options);

}  // namespace orrery::server
