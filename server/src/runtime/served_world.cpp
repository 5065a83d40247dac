#include "runtime/served_world.hpp"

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

bool is_unwatched(const ServerState& state) {
  return state.feed.clients() == 0 && state.players == 0 && !state.admin_queue.awaited();
}

}  // namespace

ServedWorld::ServedWorld(std::string name, RunOptions options, WorldServices services)
    : name_(std::move(name)),
      options_(std::move(options)),
      services_(services),
      log_(*services.log, name_) {
  options_.open.cancel = &cancelled_;
  loading_.run_at(Clock::now());
}

ServedWorld::~ServedWorld() {
  stop();
  std::unique_lock lock(mutex_);
  has_finished_.wait(lock, [this] { return finished_.load(); });
}

void ServedWorld::stop() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = !ending_;
  if (!std::exchange(stopping_, true) && ticking_) {
    services_.threads->ticking.end(ticking_);
  }
}

void ServedWorld::end() {
  ending_ = true;
  stop();
}

std::future<ServedWorld::Copy> ServedWorld::copy() {
  const std::scoped_lock lock(mutex_);
  return copy_asked_.emplace().get_future();
}

template <class Work>
void ServedWorld::attempt(const Work& work) {
  try {
    CrashContext context(crash_advice_);
    context.last_words = [this] {
      if (kept_) {
        kept_->recorder().flush_committed();
      }
    };
    work();
  } catch (const Cancelled& cancelled) {
    log_.info(cancelled.what());
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
}

void ServedWorld::load() {
  attempt([this] {
    const std::string& directory = options_.save.directory;
    crash_advice_ = directory.empty() ? simulate_advice(*services_.application, options_.open)
                                      : replay_advice(directory);
  });
  if (!failure_) {
    attempt([this] {
      open_world();
      start_serving();
    });
  }
  if (!started_) {
    finish();
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (stopping_) {
    start_closing();
    return;
  }
  const Clock::duration second = std::chrono::seconds(1);
  ticking_ = services_.threads->ticking.add(
      {.period = second / host_->state().welcome.tick_rate,
       .first_deadline = host_->deadline(),
       .turn = [this] { return take_turn(); },
       .on_end = [this] { start_closing(); },
       .unwatched = [this] { return is_unwatched(host_->state()); }});
}

void ServedWorld::open_world() {
  const Application& application = *services_.application;
  if (options_.save.directory.empty()) {
    unkept_ = std::make_unique<Simulation>(find_scene(options_.open.scene, application.scenes),
                                           application.modules, options_.open.simulation);
    return;
  }
  kept_ = open_saved();
  if (name_.empty()) {
    setup_ = kept_->setup();
  }
  if (options_.open.watched) {
    note_files(*kept_);
  }
}

// The added worlds are opened only after the first, so it must clear up for them.
std::unique_ptr<DurableWorld> ServedWorld::open_saved() {
  const SaveOptions& save = options_.save;
  while (true) {
    try {
      return std::make_unique<DurableWorld>(hold_directory(save.directory), *services_.application,
                                            options_.open, save, log_,
                                            services_.threads->saving.get());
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

void ServedWorld::note_files(DurableWorld& world) {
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

void ServedWorld::start_serving() {
  Simulation& simulation = kept_ ? kept_->simulation() : *unkept_;
  const World& world = simulation.world();
  options_.serve.paused |=
      options_.paused_worlds.contains(name_.empty() ? simulation.name() : name_);
  host_ = std::make_unique<Host>(simulation, *services_.application, options_.serve, log_,
                                 kept_ ? &kept_->recorder() : nullptr);
  const std::shared_ptr<ServerState>& state = host_->shared_state();
  name_ = state->name = name_.empty() ? state->name : name_;
  log_.info(fmt::format("scene {}: {} entities at {} Hz on {} threads, a snapshot every {} ticks",
                        simulation.name(), world.size(), world.settings().tick_rate,
                        simulation.pool().threads(), state->welcome.ticks_per_snapshot));
  host_->set_held(services_.directory->held);
  services_.directory->put({name_, WorldStatus::Stage::running, state});
  started_ = true;
}

std::optional<TimePoint> ServedWorld::take_turn() {
  Host& host = *host_;
  attempt([&] {
    try {
      host.set_held(services_.directory->held);
      if (host.tick()) {
        services_.network->wake(host.shared_state());
      }
      if (kept_) {
        give_copy_if_asked(*kept_);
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
  });
  return failure_ ? std::nullopt : std::optional(host.deadline());
}

void ServedWorld::give_copy_if_asked(DurableWorld& world) {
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

// The last checkpoint may take long, and must not pass for a world that is stuck.
void ServedWorld::start_closing() {
  services_.directory->put({name_, WorldStatus::Stage::stopping});
  closing_.run_at(Clock::now());
}

void ServedWorld::close() {
  if (!failure_) {
    attempt([this] { save_at_end(); });
  }
  host_->state().closed = true;
  services_.network->wake(host_->shared_state());
  finish();
}

void ServedWorld::save_at_end() {
  const World& world = host_->simulation().world();
  const bool ending = ending_;
  const bool dismissed = ending && host_->dismiss_players();
  try {
    host_->close();
  } catch (const SaveFailure& failure) {
    // A world that ends needs no checkpoint, once its players' last tick is safe.
    if (!ending || (dismissed && host_->state().durable_tick < world.time().tick)) {
      throw;
    }
    log_.warn(failure.what());
  }
  log_.info(fmt::format("stopping at tick {}", world.time().tick));
}

void ServedWorld::finish() {
  host_.reset();
  kept_.reset();
  unkept_.reset();
  if (failure_) {
    list_failure();
  }
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  has_finished_.notify_all();
}

void ServedWorld::list_failure() {
  try {
    std::rethrow_exception(failure_);
  } catch (const std::exception& error) {
    may_pass_ = dynamic_cast<const SaveFailure*>(&error) != nullptr ||
                (!started_ && dynamic_cast<const std::system_error*>(&error) != nullptr);
    const bool unopened = started_ ? may_pass_ && ending_ : options_.open.added;
    services_.directory->put({name_, WorldStatus::Stage::failed, nullptr, error.what(), unopened,
                              unopened && may_pass_, context_});
  }
}

}  // namespace orrery::server
