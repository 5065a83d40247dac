#include "runtime/host.hpp"

#include <random>
#include <utility>

#include <orrery/ecs/detail/schedule_times.hpp>

#include "base/log.hpp"
#include "matches/match_host.hpp"
#include "persistence/recorder.hpp"
#include "players/prediction_sender.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t keyframe_entities_per_second = 640'000;
/// Answers and events go with snapshots, or this often if those are rarer.
constexpr unsigned least_deliveries_per_second = 10;

using detail::Trace;

template <class Work>
void traced(std::string_view name, const Work& work) {
  const Trace::Scope span(name);
  work();
}

template <class Work>
void timed(TickCosts& costs, Chore chore, const Work& work) {
  const detail::Stopwatch watch(costs.total_of(chore));
  traced(chore_names.at(static_cast<std::size_t>(chore)), work);
}

std::uint64_t fresh_epoch() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1)(device);
}

ReplicationOptions paced(ReplicationOptions options, unsigned tick_rate, unsigned interval) {
  options.keyframe_entities = keyframe_entities_per_second * interval / tick_rate;
  return options;
}

}  // namespace

Host::Host(Simulation& simulation, const Application& application, const ServeOptions& options,
           Log& log, Recorder* recorder)
    : simulation_(&simulation),
      recorder_(recorder),
      snapshot_interval_(
          ticks_per_snapshot(simulation.world().settings().tick_rate, options.snapshot_rate)),
      publisher_(
          simulation.world(), simulation.pool(), state_.feed,
          paced(options.replication, simulation.world().settings().tick_rate, snapshot_interval_)),
      sessions_(simulation, state_.player_queues, publisher_, options.play, snapshot_interval_),
      dispatcher_(simulation.applier(), sessions_, publisher_, options.play.outbox, log),
      clock_(simulation.world().settings().tick_rate, Clock::now()),
      reporter_(state_, log),
      paused_by_admin_(recorder != nullptr && recorder->paused()),
      paused_(options.paused || paused_by_admin_) {
  const World& world = simulation.world();
  simulation.log_to(log);
  state_.name = simulation.name();
  state_.paused = paused_;
  if (paused_by_admin_) {
    log.info("the world was paused, and stays so until POST /api/resume");
  }
  state_.welcome = {.epoch = fresh_epoch(),
                    .application = std::string(application.name),
                    .application_version = std::string(application.version),
                    .scene = simulation.name(),
                    .tick_rate = world.settings().tick_rate,
                    .ticks_per_snapshot = snapshot_interval_,
                    .schema = publisher_.schema(),
                    .max_view = options.replication.max_view,
                    .structs = simulation.applier().structs()};
  state_.welcome.durable = recorder != nullptr;
  state_.assets = PublicAssets(simulation.public_assets());
  if (detail::PredictionCodec::rules_of(simulation.schedule().module()) != nullptr) {
    predictions_ = std::make_unique<PredictionSender>(simulation, log);
    state_.welcome.predictor = predictions_->name();
    state_.welcome.prediction = predictions_->offer();
  }
  commit();
  if (options.cluster != nullptr) {
    match_ = std::make_unique<MatchHost>(
        MatchContext{&simulation, &sessions_, &state_, options.cluster, &log}, options.drops,
        recorder != nullptr ? recorder->identity() : state_.welcome.epoch);
  }
  // A schema that is past the protocol's limits must fail here, and not at each client.
  protocol::encode(state_.welcome);
  publisher_.publish(world.time().tick);
  state_.tick = world.time().tick;
  state_.entities = world.size();
  clock_ = TickClock(world.settings().tick_rate, Clock::now());
  note_time(Clock::now());
}

Host::~Host() = default;

bool Host::tick() {
  admin_.serve();
  const bool runs =
      std::exchange(owes_tick_, false) || !state_.paused || (match_ && match_->must_tick());
  const bool news = runs ? advance() : stand_still();
  // Whoever hears that the world is paused must find it so after a crash.
  return admin_.reply(recorder_ != nullptr && recorder_->saving_pause()) || news;
}

void Host::set_paused(bool paused) {
  paused_ = paused_by_admin_ = paused;
  state_.paused = paused_ || held_;
  if (match_) {
    match_->note_change();
  }
}

void Host::set_held(bool held) {
  held_ = held;
  state_.paused = paused_ || held_;
}

bool Host::dismiss_players() {
  if (sessions_.players() == 0) {
    return false;
  }
  sessions_.dismiss();
  advance();
  return true;
}

bool Host::rest() {
  admin_.serve();
  const bool news = stand_still();
  return admin_.reply() || news;
}

void Host::note_tick(bool with_events) {
  state_.tick = simulation_->world().time().tick;
  state_.entities = simulation_->world().size();
  costs_.end_tick();
  if (with_events) {
    dispatcher_.gather(state_.tick);
  }
}

bool Host::stand_still() {
  commit();
  const bool publishes = turns_at_rest_++ % snapshot_interval_ == 0;
  if (publishes) {
    publisher_.publish(simulation_->world().time().tick);
    admin_.note_snapshot();
    deliver();
  }
  const TimePoint now = Clock::now();
  clock_.advance(now);
  note_time(now);
  return publishes;
}

bool Host::advance() {
  // Players' input clocks stand still until a snapshot says that the world runs again.
  const bool resumes = std::exchange(turns_at_rest_, 0) != 0 && !state_.paused;
  const World& world = simulation_->world();
  const TimePoint started = Clock::now();
  state_.next_input_tick = world.time().tick + 2;
  const Trace::Scope whole(Trace::Activity{admin_.trace(), "tick"});
  timed(costs_, Chore::input, [&] {
    if (match_) {
      match_->before_tick(started);
    }
    sessions_.before_tick();
  });
  traced("systems", [this] { simulation_->tick(); });
  const std::uint64_t tick = world.time().tick;
  dispatcher_.gather(tick);
  sessions_.after_tick(settled_tick());
  // Its players are sent away in the next tick, and should see how it ended.
  const bool finishes = match_ && match_->after_tick();
  timed(costs_, Chore::journal, [this] { commit(); });
  reporter_.add_warnings(simulation_->warnings());

  const bool publishes = resumes || finishes || tick % snapshot_interval_ == 0;
  const bool delivers = publishes || (tick - delivered_at_) * least_deliveries_per_second >=
                                         world.settings().tick_rate;
  if (publishes) {
    timed(costs_, Chore::snapshot, [&] { publisher_.publish(tick); });
    admin_.note_snapshot();
  }
  if (delivers) {
    timed(costs_, Chore::delivery, [this] { deliver(); });
  }
  const TimePoint now = Clock::now();
  state_.tick = tick;
  state_.entities = world.size();
  state_.players = sessions_.players();
  state_.dropped_ticks += clock_.advance(now);
  note_time(now);
  reporter_.add_tick(started, now);
  measure(now - started);
  return delivers;
}

std::uint64_t Host::settled_tick() const {
  return state_.welcome.durable ? state_.durable_tick.load() : simulation_->world().time().tick;
}

void Host::deliver() {
  delivered_at_ = simulation_->world().time().tick;
  std::vector<Delivery> deliveries = dispatcher_.dispatch(settled_tick());
  // After the events, so that a predictor knows which of its effects a state includes.
  if (predictions_) {
    predictions_->add_deliveries(sessions_.take_predicting_clients(), deliveries);
  }
  sessions_.take_deliveries(deliveries);
  if (!deliveries.empty()) {
    state_.player_queues.post(std::move(deliveries));
  }
}

void Host::close() {
  std::exception_ptr failure;
  if (recorder_ != nullptr) {
    try {
      recorder_->close();
    } catch (const SaveFailure&) {
      failure = std::current_exception();
    }
    state_.durable_tick = recorder_->durable_tick();
  }
  if (match_) {
    match_->close(settled_tick());
  }
  // What the journal has will not be sent by a replay, so it goes even with no checkpoint.
  admin_.reply();
  deliver();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void Host::commit() {
  if (recorder_ != nullptr) {
    recorder_->commit(Clock::now());
    if (dispatcher_.holds_results() || sessions_.holds_admission()) {
      recorder_->hurry();
    }
    recorder_->set_paused(paused_by_admin_);
    state_.durable_tick = recorder_->durable_tick();
    sessions_.refuse_commands(recorder_->refusal());
    state_.meters.update([this](Readings& readings) {
      readings.journal_lag_seconds = std::chrono::duration<double>(recorder_->lag()).count();
      readings.trouble = recorder_->trouble();
    });
  }
  if (match_ && match_->send(settled_tick(), Clock::now()) && recorder_ != nullptr) {
    recorder_->hurry();
  }
}

void Host::measure(Clock::duration tick_time) {
  admin_.add_tick(tick_time);
  costs_.end_tick();
  const World& world = simulation_->world();
  state_.meters.update([&](Readings& readings) {
    readings.add_tick(tick_time);
    if (readings.systems.empty() || world.time().tick % world.settings().tick_rate == 0) {
      readings.systems.clear();
      for (const SystemReport& system : simulation_->schedule().systems()) {
        readings.systems.push_back(
            {system.name, system.runs, std::chrono::duration<double>(system.all_runs).count()});
      }
    }
  });
}

void Host::note_time(TimePoint now) {
  const World& world = simulation_->world();
  const std::chrono::duration<double> simulated(static_cast<double>(world.time().tick + 1) /
                                                world.settings().tick_rate);
  state_.tick_zero_at = clock_.deadline() - std::chrono::round<Clock::duration>(simulated);
  state_.last_tick_at = now;
  state_.next_input_tick = world.time().tick + 1;
}

}  // namespace orrery::server
