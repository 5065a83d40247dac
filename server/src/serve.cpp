#include "serve.hpp"

#include <cmath>
#include <thread>

#include <fmt/core.h>

#include "agones.hpp"
#include "host.hpp"
#include "log.hpp"

namespace orrery::server {

unsigned ticks_per_snapshot(unsigned tick_rate, double snapshot_rate) {
  return std::max(1U, static_cast<unsigned>(std::lround(tick_rate / snapshot_rate)));
}

void serve(Simulation& simulation, const Application& application, const ServeOptions& options,
           const std::atomic<bool>& stop, Log& log, Recorder* recorder) {
  const World& world = simulation.world();
  Host host(simulation, application, options, log, recorder);
  Network network(options.network, host.state(), log);
  log.info(fmt::format("scene {}: {} entities at {} Hz on {} threads, a snapshot every {} ticks",
                       simulation.name(), world.size(), world.settings().tick_rate,
                       simulation.pool().threads(), host.state().welcome.ticks_per_snapshot));
  log.info(fmt::format("listening for clients on {}, and for HTTP on http://{}", network.address(),
                       network.http_address()));
  const auto agones =
      Agones::from_environment([&] { return host.state().last_tick_at.load(); }, log);

  while (!stop) {
    std::this_thread::sleep_until(host.deadline());
    if (host.tick()) {
      network.wake();
    }
  }
  host.close();
  network.wake();
  log.info(fmt::format("stopping at tick {}", world.time().tick));
}

}  // namespace orrery::server
