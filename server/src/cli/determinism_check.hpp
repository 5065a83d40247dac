// The `verify` command: runs a scene twice, side by side, and compares the two worlds after every
// system. It finds code that reads a clock, keeps state of its own or depends on the threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "simulation/simulation.hpp"

namespace orrery::server {

/// One run has one thread and no vector code, and the other has what the options say, with at least
/// two threads. Returns the report as JSON. Throws std::runtime_error, naming the first tick,
/// system and component that differ.
std::string check_determinism(const SceneSource& source, std::span<const NamedModule> modules,
                              const SimulationOptions& options, std::uint64_t ticks,
                              const std::atomic<bool>& stop);

}  // namespace orrery::server
