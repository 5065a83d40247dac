// The `simulate` command: a number of ticks with no network, as fast as they go.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "simulation/simulation.hpp"

namespace orrery::server {

class TickTimes;

struct SimulateOptions {
  std::uint64_t ticks = 0;
  /// Empty for no dump.
  std::string dump;
};

/// Returns the report as JSON. If `stop` is set early, it is of the tick that was reached.
std::string simulate(Simulation& simulation, const SimulateOptions& options,
                     const std::atomic<bool>& stop, Log& log);

std::string report_of(const World& world, const TickTimes& times);

}  // namespace orrery::server
