#include "runtime/serve.hpp"

#include <thread>

#include "base/input_error.hpp"
#include "matches/cluster.hpp"
#include "runtime/agones.hpp"
#include "runtime/credentials.hpp"
#include "runtime/exposure.hpp"
#include "runtime/reloader.hpp"
#include "runtime/supervisor.hpp"
#include "runtime/world_request.hpp"

namespace orrery::server {
namespace {

TimePoint latest_tick(const WorldDirectory& directory) {
  TimePoint latest;
  for (const WorldStatus& world : directory.all()) {
    latest = world.state ? std::max(latest, world.state->last_tick_at.load()) : latest;
  }
  return latest;
}

/// Null unless the server is under Agones.
std::unique_ptr<Agones> call_agones(WorldDirectory& directory, Log& log) {
  Agones::Hooks hooks{.pulse = [&directory] { return latest_tick(directory); }};
  if (directory.held) {
    hooks.on_allocated = [&directory] { directory.held = false; };
  }
  std::unique_ptr<Agones> agones = Agones::from_environment(std::move(hooks), log);
  if (!agones && directory.held) {
    throw InputError("--wait-for-allocation needs Agones, and AGONES_SDK_HTTP_PORT is not set");
  }
  return agones;
}

void stop_for_reload(WorldDirectory& directory, Network& network, Supervisor& supervisor,
                     Reloader& reloader) {
  network.stop_accepting();
  std::vector<std::shared_ptr<ServerState>> running;
  for (const WorldStatus& world : directory.all()) {
    if (world.state) {
      running.emplace_back(world.state)->reloading = true;
    }
  }
  supervisor.stop();
  for (const std::shared_ptr<ServerState>& world : running) {
    reloader.note_pause(*world);
  }
}

}  // namespace

bool serve(const Application& application, RunOptions options, const std::atomic<bool>& stop,
           Log& log, Reloader* reloader) {
  JobPool pool(options.open.simulation.threads);
  options.open.simulation.pool = &pool;
  WorldDirectory directory;
  directory.ready = false;
  directory.put({});
  directory.held = options.wait_for_allocation;
  options.serve.network.worlds_keep_files =
      !options.save.directory.empty() || !options.serve.play.outbox.empty();
  check_queues(application, options);
  Cluster cluster(options.matches, options.save.directory, options.max_worlds, directory, log);
  options.serve.cluster = options.serve.network.http.cluster = &cluster;
  options.serve.drops = options.open.drops;
  Network network(options.serve.network, options.serve.token_verifier, directory, log);
  warn_of_exposure(options.serve, log);
  CredentialWatcher credentials(options.serve, network, log);
  const std::unique_ptr<Agones> agones = call_agones(directory, log);
  WorldThreads threads(pool.threads(), !options.save.directory.empty());
  Supervisor supervisor(std::move(options), {&application, &directory, &network, &log, &threads});

  const TimePoint slow_at = Clock::now() + std::chrono::seconds(1);
  for (bool told = false; !stop && !directory.ready; supervisor.look()) {
    if (Clock::now() > slow_at && !std::exchange(told, true)) {
      log.info("still loading; " + network.http_url() + "/readyz says when that is done");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (directory.ready) {
    cluster.start(network.port(), network.http_port());
    network.start_accepting();
    network.announce();
    if (agones) {
      agones->set_loaded();
    }
  }
  for (; !stop; supervisor.look()) {
    if (supervisor.drained() || (agones && supervisor.has_served())) {
      log.info("the last match has ended");
      break;
    }
    credentials.look();
    if (reloader != nullptr && reloader->look(supervisor, log)) {
      log.info("reloading");
      stop_for_reload(directory, network, supervisor, *reloader);
      if (cluster.draining()) {
        reloader->note_drain();
      }
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  supervisor.stop();
  return false;
}

}  // namespace orrery::server
