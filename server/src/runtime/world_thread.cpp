#include "runtime/world_thread.hpp"

#include <fmt/format.h>

#include "persistence/durable_world.hpp"
#include "runtime/host.hpp"

namespace orrery::server {
namespace {

/// Tells a world's clients that it has ended, however that came about.
class Closing {
 public:
  Closing(std::shared_ptr<ServerState> state, WorldServices services)
      : state_(std::move(state)), services_(services) {}
  Closing(const Closing&) = delete;
  Closing& operator=(const Closing&) = delete;
  ~Closing() {
    services_.directory->put({state_->name, WorldStatus::Stage::stopping});
    state_->closed = true;
    services_.network->wake(state_);
  }

 private:
  std::shared_ptr<ServerState> state_;
  WorldServices services_;
};

}  // namespace

WorldThread::WorldThread(std::string name, RunOptions options, WorldServices services)
    : name_(std::move(name)), options_(std::move(options)), services_(services) {
  services_.directory->put({name_});
  try {
    thread_ = std::thread([this] { live(); });
  } catch (const std::system_error&) {
    services_.directory->remove(name_);
    throw;
  }
}

WorldThread::~WorldThread() {
  stop();
  thread_.join();
}

void WorldThread::stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  stop_asked_.notify_one();
}

bool WorldThread::sleep_until(TimePoint deadline) {
  std::unique_lock lock(mutex_);
  return !stop_asked_.wait_until(lock, deadline, [this] { return stopping_; });
}

void WorldThread::live() {
  Log log(*services_.log, name_);
  try {
    load_and_serve(log);
  } catch (const std::exception& error) {
    failure_ = std::current_exception();
    services_.directory->put({name_, WorldStatus::Stage::failed, nullptr, error.what()});
  }
  finished_ = true;
}

void WorldThread::load_and_serve(Log& log) {
  const Application& application = *services_.application;
  if (options_.save.directory.empty()) {
    Simulation simulation(find_scene(options_.open.scene, application.scenes), application.modules,
                          options_.open.simulation);
    serve(simulation, nullptr, log);
  } else {
    DurableWorld world(hold_directory(options_.save.directory), application, options_.open,
                       options_.save, log);
    serve(world.simulation(), &world.recorder(), log);
  }
}

void WorldThread::serve(Simulation& simulation, Recorder* recorder, Log& log) {
  const World& world = simulation.world();
  Host host(simulation, *services_.application, options_.serve, log, recorder);
  const std::shared_ptr<ServerState>& state = host.shared_state();
  name_ = state->name = name_.empty() ? state->name : name_;
  log.info(fmt::format("scene {}: {} entities at {} Hz on {} threads, a snapshot every {} ticks",
                       simulation.name(), world.size(), world.settings().tick_rate,
                       simulation.pool().threads(), state->welcome.ticks_per_snapshot));
  const Closing closing(state, services_);
  // No other thread knows of it yet, so this one may take in its first snapshot.
  state->collect();
  services_.directory->put({name_, WorldStatus::Stage::running, state});
  started_ = true;
  while (sleep_until(host.deadline())) {
    if (host.tick()) {
      services_.network->wake(state);
    }
  }
  host.close();
  log.info(fmt::format("stopping at tick {}", world.time().tick));
}

}  // namespace orrery::server
