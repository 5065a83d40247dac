// How many bots with 32 m views the real programs hold on this machine, for a minute, with no
// dropped tick, disconnect or desync, and with nearly every snapshot delivered.
#include <thread>

#include <fmt/format.h>

#include "live_run.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using std::chrono::seconds;

/// A run ends early once it has dropped a tick.
bool holds(int entities, int bots, seconds duration, Series& runs) {
  // After 300 ticks the keyframes are out, and the heroes no longer set out and arrive in step.
  LiveRun run(LiveRun::heroes_of(entities), bots, duration > seconds(1) ? 300 : 5);
  const Totals before = run.totals();
  Totals spent;
  while (spent.seconds < static_cast<double>(duration.count()) &&
         (spent.dropped_ticks == 0 || spent.seconds < 3)) {
    std::this_thread::sleep_for(seconds(1));
    spent = run.totals().since(before);
  }
  const CrowdReport crowd = run.dismiss_crowd();
  const bool held = crowd.content && spent.dropped_ticks == 0 && crowd.interval_p50_ms < 55;
  runs.rows.push_back({static_cast<double>(entities), static_cast<double>(bots), spent.seconds,
                       spent.ticks / spent.seconds, spent.dropped_ticks, crowd.disconnects,
                       crowd.interval_p50_ms, crowd.interval_p99_ms, held ? 1.0 : 0.0});
  return held;
}

// From 1000 it doubles or halves until it has a count that holds and one that does not, and then
// tries the one between them.
int most_bots(int entities, Series& runs) {
  constexpr int least = 125;
  constexpr int most = 8000;
  int held = 0;
  int failed = 0;
  const auto attempt = [&](int bots) {
    (holds(entities, bots, seconds(60), runs) ? held : failed) = bots;
  };
  attempt(1000);
  while (failed == 0 && held < most) {
    attempt(2 * held);
  }
  while (held == 0 && failed > least) {
    attempt(failed / 2);
  }
  if (held != 0 && failed != 0) {
    attempt((held + failed) / 2);
  }
  return held;
}

}  // namespace

void capacity(Report& report) {
  Series runs{"capacity: heroes at 60 Hz, and bots with 32 m views on the same processors",
              {"entities", "  bots", "seconds", "tick rate", "dropped ticks", "disconnects",
               "interval p50 ms", "interval p99 ms", "holds"}};
  if (report.quick()) {
    holds(10'000, 10, seconds(1), runs);
  } else {
    constexpr double target = 1000;
    double bots = most_bots(1'000'000, runs);
    report.add(Figure{"capacity: bots on 1000000 entities", "bots", bots, -1, target});
    for (int entities = 500'000; bots < target && entities > 200'000; entities /= 2) {
      bots = most_bots(entities, runs);
      report.add(Figure{fmt::format("capacity: bots on {} entities", entities), "bots", bots});
    }
  }
  report.add(runs);
}

}  // namespace orrery::bench
