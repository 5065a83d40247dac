#include "runtime/serve.hpp"

#include <thread>

#include "runtime/agones.hpp"
#include "runtime/supervisor.hpp"

namespace orrery::server {
namespace {

TimePoint latest_tick(const WorldDirectory& directory) {
  TimePoint latest;
  for (const WorldStatus& world : directory.all()) {
    latest = world.state ? std::max(latest, world.state->last_tick_at.load()) : latest;
  }
  return latest;
}

}  // namespace

void serve(const Application& application, RunOptions options, const std::atomic<bool>& stop,
           Log& log) {
  JobPool pool(options.open.simulation.threads);
  options.open.simulation.pool = &pool;
  WorldDirectory directory;
  directory.ready = false;
  directory.put({});
  Network network(options.serve.network, directory, log);
  Supervisor supervisor(std::move(options), {&application, &directory, &network, &log});

  const TimePoint slow_at = Clock::now() + std::chrono::seconds(1);
  for (bool told = false; !stop && !directory.ready; supervisor.look()) {
    if (Clock::now() > slow_at && !std::exchange(told, true)) {
      log.info("still loading; " + network.http_url() + "/readyz says when that is done");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  std::unique_ptr<Agones> agones;
  if (directory.ready) {
    network.announce();
    agones = Agones::from_environment([&directory] { return latest_tick(directory); }, log);
  }
  for (; !stop; supervisor.look()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  supervisor.stop();
}

}  // namespace orrery::server
