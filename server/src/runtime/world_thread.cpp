#include "runtime/world_thread.hpp"

#include <fmt/format.h>

#include <orrery/ecs/detail/system_failure.hpp>

#include "base/crash_report.hpp"
#include "base/secret.hpp"
#include "exchange/world_refusal.hpp"
#include "persistence/added_worlds.hpp"
#include "persistence/durable_world.hpp"
#include "persistence/replay_advice.hpp"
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
  options_.open.cancel = &cancelled_;
  thread_ = std::thread([this] { live(); });
}

WorldThread::~WorldThread() {
  stop();
  thread_.join();
}

void WorldThread::stop() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = !ending_;
  stopping_ = true;
  stop_asked_.notify_one();
}

void WorldThread::end() {
  ending_ = true;
  stop();
}

std::future<WorldThread::Copy> WorldThread::copy() {
  const std::scoped_lock lock(mutex_);
  return copy_asked_.emplace().get_future();
}

void WorldThread::give_copy_if_asked(DurableWorld& world) {
  std::optional<std::promise<Copy>> asked;
  {
    const std::scoped_lock lock(mutex_);
    asked.swap(copy_asked_);
  }
  if (asked) {
    Copy copy{world.outline(), std::make_unique<detail::WorldCopy>()};
    copy.outline.setup = world.setup();
    copy.world->take(world.simulation().world());
    asked->set_value(std::move(copy));
  }
}

bool WorldThread::sleep_until(TimePoint deadline) {
  std::unique_lock lock(mutex_);
  return !stop_asked_.wait_until(lock, deadline, [this] { return stopping_; });
}

void WorldThread::live() {
  Log log(*services_.log, name_);
  try {
    load_and_serve(log);
  } catch (const Cancelled& cancelled) {
    log.info(cancelled.what());
  } catch (const std::exception& error) {
    failure_ = std::current_exception();
    may_pass_ = dynamic_cast<const SaveFailure*>(&error) != nullptr ||
                (!started_ && dynamic_cast<const std::system_error*>(&error) != nullptr);
    const bool unopened = started_ ? may_pass_ && ending_ : options_.open.added;
    services_.directory->put({name_, WorldStatus::Stage::failed, nullptr, error.what(), unopened,
                              unopened && may_pass_, context_});
  }
  finished_ = true;
}

void WorldThread::load_and_serve(Log& log) {
  const Application& application = *services_.application;
  if (options_.save.directory.empty()) {
    const CrashContext context(simulate_advice(application, options_.open));
    Simulation simulation(find_scene(options_.open.scene, application.scenes), application.modules,
                          options_.open.simulation);
    serve(simulation, nullptr, log);
  } else {
    CrashContext context(replay_advice(options_.save.directory));
    const std::unique_ptr<DurableWorld> world = open(log);
    context.last_words = [&world] { world->recorder().flush_committed(); };
    if (name_.empty()) {
      setup_ = world->setup();
    }
    if (options_.open.watched) {
      note_files(*world);
    }
    serve(world->simulation(), world.get(), log);
  }
}

void WorldThread::note_files(DurableWorld& world) {
  const auto note = [this](const SceneSource& scene) {
    if (!scene.path.empty()) {
      files_[scene.origin] = sha256_hex(scene.text);
    }
  };
  const Setup& setup = world.setup();
  scene_file_ = setup.scene.path.empty() ? "" : setup.scene.origin;
  note(setup.scene);
  for (const CachedScene& cached : setup.sub_scenes) {
    note(cached.source);
  }
  for (const AssetFile& asset : world.simulation().assets()) {
    files_.insert(asset.sources.begin(), asset.sources.end());
  }
}

// The added worlds are opened only after the first, so it must clear up for them.
std::unique_ptr<DurableWorld> WorldThread::open(Log& log) const {
  const SaveOptions& save = options_.save;
  while (true) {
    try {
      return std::make_unique<DurableWorld>(hold_directory(save.directory), *services_.application,
                                            options_.open, save, log);
    } catch (const SaveFailure& failure) {
      if (!failure.out_of_room || !name_.empty()) {
        throw;
      }
      const std::unique_ptr<Disk> held = hold_directory(save.directory);
      if (!AddedWorlds(save.directory).make_room(save.kept_checkpoints)) {
        throw;
      }
    }
  }
}

void WorldThread::run(Host& host, DurableWorld* kept) {
  try {
    while (sleep_until(host.deadline())) {
      host.set_held(services_.directory->held);
      if (host.tick()) {
        services_.network->wake(host.shared_state());
      }
      if (kept != nullptr) {
        give_copy_if_asked(*kept);
      }
    }
  } catch (const std::exception& error) {
    context_ = {.tick = host.simulation().world().time().tick,
                .edit_tick = host.admin().recent_edit()};
    if (const auto* thrown = dynamic_cast<const detail::SystemFailure*>(&error)) {
      context_.system = thrown->system();
    }
    const WorldStatus failed{.name = name_,
                             .stage = WorldStatus::Stage::failed,
                             .problem = error.what(),
                             .failure = context_};
    host.admin().abandon(refusal_for(failed, Asker::admin).reply());
    throw;
  }
}

void WorldThread::serve(Simulation& simulation, DurableWorld* kept, Log& log) {
  const World& world = simulation.world();
  options_.serve.paused |=
      options_.paused_worlds.contains(name_.empty() ? simulation.name() : name_);
  Host host(simulation, *services_.application, options_.serve, log,
            kept != nullptr ? &kept->recorder() : nullptr);
  const std::shared_ptr<ServerState>& state = host.shared_state();
  name_ = state->name = name_.empty() ? state->name : name_;
  log.info(fmt::format("scene {}: {} entities at {} Hz on {} threads, a snapshot every {} ticks",
                       simulation.name(), world.size(), world.settings().tick_rate,
                       simulation.pool().threads(), state->welcome.ticks_per_snapshot));
  const Closing closing(state, services_);
  host.set_held(services_.directory->held);
  services_.directory->put({name_, WorldStatus::Stage::running, state});
  started_ = true;
  run(host, kept);
  // The last checkpoint may take long, and must not pass for a world that is stuck.
  services_.directory->put({name_, WorldStatus::Stage::stopping});
  const bool ending = ending_;
  const bool dismissed = ending && host.dismiss_players();
  try {
    host.close();
  } catch (const SaveFailure& failure) {
    // A world that ends needs no checkpoint, once its players' last tick is safe.
    if (!ending || (dismissed && state->durable_tick < world.time().tick)) {
      throw;
    }
    log.warn(failure.what());
  }
  log.info(fmt::format("stopping at tick {}", world.time().tick));
}

}  // namespace orrery::server
