#include "cli/simulate.hpp"

#include <optional>

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/tick_times.hpp"
#include "codec/world_dump.hpp"

namespace orrery::server {

std::string simulate(Simulation& simulation, const SimulateOptions& options,
                     const std::atomic<bool>& stop, Log& log) {
  constexpr std::chrono::seconds progress_interval{5};
  World& world = simulation.world();
  std::optional<WorldDump> dump;
  if (!options.dump.empty()) {
    dump.emplace(world, options.dump);
  }

  TickTimes times;
  TimePoint reported = Clock::now();
  while (world.time().tick < options.ticks && !stop) {
    const TimePoint started = Clock::now();
    simulation.tick();
    times.add(Clock::now() - started);
    for (const std::string& warning : simulation.warnings()) {
      log.warn(warning);
    }
    if (started - reported >= progress_interval) {
      log.info(fmt::format("tick {} of {}", world.time().tick, options.ticks));
      reported = started;
    }
  }
  if (world.time().tick < options.ticks) {
    log.warn(fmt::format("stopped at tick {} of {}", world.time().tick, options.ticks));
  }

  if (dump) {
    dump->write();
  }
  return report_of(world, times);
}

std::string report_of(const World& world, const TickTimes& times) {
  const TickTimes::Summary summary = times.summary();
  return fmt::format(
      R"({{"tick": {}, "entities": {}, "hash": "{:016x}", "tick_ms": {{"p50": {}, "p99": {}, "max": {}}}}})",
      world.time().tick, world.size(), world.hash(), summary.p50, summary.p99, summary.max);
}

}  // namespace orrery::server
