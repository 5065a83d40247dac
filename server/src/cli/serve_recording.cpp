// Ticks only rise within an epoch. So whenever a checkpoint has to be loaded, the new world is
// brought to its tick out of sight, and then takes the old one's place with an epoch of its own.
#include "cli/serve_recording.hpp"

#include <list>
#include <thread>

#include <fmt/format.h>

#include <orrery/ecs/detail/debug_drawings.hpp>

#include "base/log.hpp"
#include "exchange/timeline.hpp"
#include "exchange/world_directory.hpp"
#include "persistence/replayer.hpp"
#include "runtime/credentials.hpp"
#include "runtime/exposure.hpp"
#include "runtime/host.hpp"

namespace orrery::server {
namespace {

/// Those that connections still use count too.
constexpr std::size_t max_showings = 4;
/// How long it works on a seek before it attends to the clients.
constexpr std::chrono::milliseconds seek_slice{15};

/// One world, as clients see it.
struct Showing {
  Showing(std::shared_ptr<RestorableSimulation> own, const Application& application,
          const ServeOptions& options, Timeline& timeline, Log& log)
      : world(std::move(own)), host(world->simulation(), application, options, log) {
    host.state().timeline = &timeline;
  }

  /// Returns whether any connection has something new.
  bool attend() {
    PlayerQueues& player_queues = host.state().player_queues;
    std::vector<Delivery> refusals;
    for (const JoinRequest& request :
         player_queues.take_join_requests(PlayerSessions::joins_per_tick)) {
      refusals.push_back({.client = request.client,
                          .goodbye = {{protocol::Reason::refused,
                                       "this is a recording, which can only be watched"}}});
    }
    const bool refuses = !refusals.empty();
    if (refuses) {
      player_queues.post(std::move(refusals));
    }
    return host.rest() || refuses;
  }

  std::shared_ptr<RestorableSimulation> world;
  Host host;
};

class Projector {
 public:
  Projector(Replayer& replayer, const Application& application, const ServeOptions& options,
            Log& log)
      : replayer_(&replayer),
        application_(&application),
        options_(&options),
        log_(&log),
        timeline_(replayer.first_tick(), replayer.last_tick()),
        target_(replayer.tick()) {}

  /// Gets to the tick before it lets anyone in.
  void open(std::uint64_t tick, bool playing, const std::atomic<bool>& stop) {
    target_ = std::min(tick, timeline_.last_tick());
    while (replayer_->tick() < target_ && !stop) {
      step();
    }
    timeline_.set_playing(playing);
    show_world();
    network_ =
        std::make_unique<Network>(options_->network, options_->token_verifier, directory_, *log_);
    warn_of_exposure(*options_, *log_);
    credentials_ = std::make_unique<CredentialWatcher>(*options_, *network_, *log_);
    log_->info(fmt::format("a recording of ticks {} to {}, now at {}", timeline_.first_tick(),
                           timeline_.last_tick(), replayer_->tick()));
    network_->announce();
  }

  void turn() {
    credentials_->look();
    const bool seeking = choose_target();
    if (!seeking) {
      std::this_thread::sleep_until(showings_.back().host.deadline());
    }
    for (const TimePoint end = Clock::now() + seek_slice;
         replayer_->tick() < target_ && Clock::now() < end;) {
      step();
      if (is_shown()) {
        showings_.back().host.note_tick(!seeking);
      }
    }
    if (!is_shown() && replayer_->tick() >= target_ && showings_.size() < max_showings) {
      const std::shared_ptr<ServerState> old = showings_.back().host.shared_state();
      show_world();
      old->closed = true;
      network_->wake(old);
    }
    if (is_shown() && replayer_->tick() >= target_) {
      timeline_.arrive();
    }
    attend();
  }

 private:
  [[nodiscard]] bool is_shown() const { return showings_.back().world == replayer_->world(); }

  void show_world() {
    const std::shared_ptr<ServerState>& state =
        showings_.emplace_back(replayer_->world(), *application_, *options_, timeline_, *log_)
            .host.shared_state();
    // A scene that was replaced part of the way through may have another name.
    state->name = showings_.front().host.state().name;
    directory_.put({state->name, WorldStatus::Stage::running, state});
  }

  /// An admin who watches the debug drawings must get those of the tick that a seek ends at.
  void carry_watch() {
    World& shown = showings_.back().host.simulation().world();
    if (const auto& watch = shown.extension<detail::DebugDrawings>().watching()) {
      replayer_->simulation().world().extension<detail::DebugDrawings>().watch(watch->focus);
    }
  }

  /// Returns true while a seek is under way.
  bool choose_target() {
    if (const std::optional<std::uint64_t> tick = timeline_.take_seek()) {
      try {
        if (replayer_->load_helps(*tick)) {
          replayer_->load(*tick);
          carry_watch();
        }
        target_ = *tick;
      } catch (const std::system_error& error) {
        // A server that is still running may have pruned it.
        log_->warn(fmt::format("cannot go to tick {}: {}", *tick, error.what()));
        target_ = replayer_->tick();
      }
    }
    if (replayer_->tick() < target_) {
      return true;
    }
    if (timeline_.playing() && replayer_->tick() >= timeline_.last_tick()) {
      timeline_.set_playing(false);
    } else if (timeline_.playing()) {
      target_ = replayer_->tick() + 1;
    }
    return false;
  }

  // Where the journal has a gap, the first tick after it will have to do.
  void step() {
    if (!replayer_->step() && !replayer_->leap()) {
      replayer_->require_end();
      target_ = replayer_->tick();
      timeline_.set_playing(false);
    }
  }

  void attend() {
    std::erase_if(showings_,
                  [](const Showing& own) { return own.host.shared_state().use_count() == 1; });
    for (Showing& showing : showings_) {
      if (showing.host.deadline() <= Clock::now() && showing.attend()) {
        network_->wake(showing.host.shared_state());
      }
    }
  }

  Replayer* replayer_;
  const Application* application_;
  const ServeOptions* options_;
  Log* log_;
  Timeline timeline_;
  std::uint64_t target_;
  /// The last is the one that new connections get.
  std::list<Showing> showings_;
  WorldDirectory directory_;
  std::unique_ptr<Network> network_;
  std::unique_ptr<CredentialWatcher> credentials_;
};

}  // namespace

void serve_recording(const Application& application, const OpenOptions& open,
                     const ReplayOptions& replay, const ServeOptions& options,
                     const std::atomic<bool>& stop, Log& log) {
  const std::unique_ptr<Disk> disk = look_at_directory(replay.directory);
  Replayer replayer(*disk, application, open, log);
  load_start(replayer, replay, 0);
  Projector projector(replayer, application, options, log);
  projector.open(replay.to_tick.value_or(replay.from_tick.value_or(0)), !replay.to_tick, stop);
  while (!stop) {
    projector.turn();
  }
}

}  // namespace orrery::server
