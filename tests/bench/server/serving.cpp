// What serving adds to a world's own cost, how much of it is on one thread, and its worst moments.
#include <fmt/format.h>

#include "live_run.hpp"
#include "replication/publisher.hpp"
#include "replicator.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using std::chrono::milliseconds;
using Flags = std::vector<std::string>;

// Separate programs cannot take turns, and their times differ by more than this does.
Contender heroes_ticking(const char* name, int entities, bool published) {
  struct State {
    explicit State(int count)
        : simulation(server::find_scene("heroes", application.scenes), application.modules,
                     {.overrides = {fmt::format("heroes={}", count / 10),
                                    fmt::format("targets={}", count / 10 * 9)}}) {}

    Application application = simulations::application();
    server::Simulation simulation;
    server::Feed feed;
    std::optional<server::Publisher> publisher;
  };
  const auto state = std::make_shared<State>(entities);
  if (published) {
    state->publisher.emplace(state->simulation.world(), state->simulation.pool(), state->feed);
  }
  const auto three_ticks = [state] {
    for (int tick = 0; tick < 3; ++tick) {
      state->simulation.tick();
    }
    if (state->publisher) {
      state->publisher->publish(state->simulation.world().time().tick);
    }
  };
  return {name, three_ticks, [state] { return state->simulation.world().hash(); }};
}

void with_no_client(Report& report, int entities) {
  report.measure(
      {fmt::format("serving: heroes with {} entities and no client, one thread", entities),
       "ms per tick",
       1e3 / 3,
       report.quick() ? 1 : 60,
       report.quick() ? 1 : 11,
       report.quick() ? 1 : 10,
       {heroes_ticking("simulate", entities, false), heroes_ticking("run", entities, true)},
       {{"run", costs_at_most, 1.15, "simulate"}}});
}

void with_a_crowd(Report& report, int entities, int bots) {
  Flags flags = LiveRun::heroes_of(entities);
  flags.insert(flags.end(), {"--threads", "2"});
  LiveRun run(flags, bots, report.quick() ? 5 : 420, {"--view", "32", "--decode", "0.05"});
  report.add(
      Figure{fmt::format("serving: the longest tick, from the first until {} bots are in", bots),
             "ms", run.longest_tick_ms(), 50});
  const Totals spent = run.watch_for(milliseconds(report.quick() ? 200 : 5000));
  const double whole = 1e3 * spent.cpu_seconds / spent.ticks;
  const double serial = run.serial_ms_per_tick();
  run.dismiss_crowd();
  report.add(Figure{"serving: bytes for one bot", "kB/s",
                    spent.bytes_sent / spent.seconds / bots / 1e3, 22});
  report.add(Figure{"serving: all the server's work", "ms per tick", whole});
  report.add(
      Figure{"serving: the share of it that is on one thread", "%", 100 * serial / whole, 10});
}

void with_a_sparse_world(Report& report) {
  const std::string movers = report.quick() ? "movers=5000" : "movers=100000";
  const auto cost_of = [&](const Flags& flags) {
    LiveRun run(flags, 1, report.quick() ? 5 : 300, {});
    const Totals spent = run.watch_for(milliseconds(report.quick() ? 200 : 8000));
    const std::pair cost(spent.cpu_seconds / spent.ticks, run.peak_megabytes());
    run.dismiss_crowd();
    return cost;
  };
  const auto [dense_cpu, dense_memory] = cost_of({"swarm", "--set", movers});
  const auto [cpu, memory] = cost_of({"swarm", "--set", movers, "--set", "side=8000"});
  const std::string work = "serving: a spectator of swarm on 8 km, over the default side";
  report.add(Figure{work, "times the CPU", cpu / dense_cpu, 3});
  report.add(Figure{work, "times the memory", memory / dense_memory, 3});
}

void with_a_large_keyframe(Report& report, int targets, const char* where, const Flags& more) {
  Flags flags{"heroes", "--set", "heroes=0", "--set", fmt::format("targets={}", targets)};
  flags.insert(flags.end(), more.begin(), more.end());
  LiveRun run(flags, 1, report.quick() ? 5 : 300, {});
  report.add(
      Figure{fmt::format("serving: the longest tick for a spectator of {} {}", targets, where),
             "ms", run.longest_tick_ms(), 50});
  run.dismiss_crowd();
}

}  // namespace

void serving(Report& report) {
  const int scale = report.quick() ? 100 : 1;
  with_no_client(report, 1'000'000 / scale);
  with_a_crowd(report, 1'000'000 / scale, 1000 / scale);
  with_a_sparse_world(report);
  with_a_large_keyframe(report, 1'000'000 / scale, "in one cell", {"--set", "side=0"});
  with_a_large_keyframe(report, 300'000 / scale, "over 16 km", {"--set", "side=16000"});
}

}  // namespace orrery::bench
