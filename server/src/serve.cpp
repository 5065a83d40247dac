#include "serve.hpp"

#include <cmath>
#include <random>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "log.hpp"
#include "replication/publisher.hpp"
#include "server_state.hpp"
#include "tick_clock.hpp"
#include "tick_times.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t keyframe_entities_per_second = 640'000;

/// The periodic log line.
class Reporter {
 public:
  Reporter(const ServerState& state, Log& log) : state_(&state), log_(&log) {}

  void add_tick(TimePoint started, TimePoint now) {
    times_.add(now - started);
    if (now - since_ < std::chrono::seconds(5)) {
      return;
    }
    const double seconds = std::chrono::duration<double>(now - since_).count();
    const auto growth = [](std::uint64_t& last, std::uint64_t current) {
      return current - std::exchange(last, current);
    };
    const auto [p50, p99, max] = std::exchange(times_, {}).summary();
    const double rate = static_cast<double>(growth(tick_, state_->tick)) / seconds;
    const double megabytes =
        static_cast<double>(growth(bytes_, state_->bytes_sent)) / seconds / 1e6;
    log_->info(fmt::format(
        "tick {} at {:.1f} Hz | tick ms p50 {:.2f} p99 {:.2f} max {:.2f} | {} entities | {} "
        "clients | {:.2f} MB/s",
        tick_, rate, p50, p99, max, state_->entities.load(), state_->feed.clients(), megabytes));
    if (const std::uint64_t dropped = growth(dropped_, state_->dropped_ticks); dropped != 0) {
      log_->warn(fmt::format("dropped {} ticks: the simulation fell behind real time", dropped));
    }
    since_ = now;
  }

 private:
  const ServerState* state_;
  Log* log_;
  TickTimes times_;
  TimePoint since_ = Clock::now();
  std::uint64_t tick_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
};

std::uint64_t fresh_epoch() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1)(device);
}

}  // namespace

unsigned ticks_per_snapshot(unsigned tick_rate, double snapshot_rate) {
  return std::max(1U, static_cast<unsigned>(std::lround(tick_rate / snapshot_rate)));
}

void serve(Simulation& simulation, const Application& application, const ServeOptions& options,
           const std::atomic<bool>& stop) {
  const World& world = simulation.world();
  const unsigned tick_rate = world.settings().tick_rate;
  const unsigned interval = ticks_per_snapshot(tick_rate, options.snapshot_rate);
  ServerState state;
  ReplicationOptions replication = options.replication;
  replication.keyframe_entities = keyframe_entities_per_second * interval / tick_rate;
  Publisher publisher(simulation.world(), simulation.pool(), state.feed, replication);
  state.welcome = {.epoch = fresh_epoch(),
                   .application = std::string(application.name),
                   .application_version = std::string(application.version),
                   .scene = simulation.name(),
                   .tick_rate = tick_rate,
                   .ticks_per_snapshot = interval,
                   .schema = publisher.schema(),
                   .max_view = replication.max_view};
  // A schema that is past the protocol's limits must fail here, and not at each client.
  protocol::encode(state.welcome);
  publisher.publish(world.time().tick);
  state.entities = world.size();
  TickClock clock(tick_rate, Clock::now());
  const auto note_time = [&](TimePoint now) {
    const std::chrono::duration<double> simulated(static_cast<double>(world.time().tick + 1) /
                                                  tick_rate);
    state.tick_zero_at = clock.deadline() - std::chrono::round<Clock::duration>(simulated);
    state.last_tick_at = now;
  };
  note_time(Clock::now());

  Log log;
  Network network(options.network, state, log);
  log.info(fmt::format("scene {}: {} entities at {} Hz on {} threads, a snapshot every {} ticks",
                       simulation.name(), world.size(), tick_rate, simulation.pool().threads(),
                       interval));
  log.info(fmt::format("listening for clients on {}, and for HTTP on http://{}", network.address(),
                       network.http_address()));

  Reporter reporter(state, log);
  while (!stop) {
    std::this_thread::sleep_until(clock.deadline());
    const TimePoint started = Clock::now();
    simulation.tick();
    for (const std::string& warning : simulation.warnings()) {
      log.warn(warning);
    }
    if (world.time().tick % interval == 0) {
      publisher.publish(world.time().tick);
      network.wake();
    }
    const TimePoint now = Clock::now();
    state.tick = world.time().tick;
    state.entities = world.size();
    state.dropped_ticks += clock.advance(now);
    note_time(now);
    reporter.add_tick(started, now);
  }
  log.info(fmt::format("stopping at tick {}", world.time().tick));
}

}  // namespace orrery::server
