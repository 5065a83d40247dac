// How many bots with 32 m views the real programs hold on this machine. A count holds if, from the
// first join to the end of a minute, there is no dropped tick, disconnect or desync, and nearly
// every snapshot is delivered.
#include <cstdlib>
#include <thread>

#include <fmt/format.h>

#include "live_run.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using std::chrono::seconds;
using Flags = std::vector<std::string>;

struct Load {
  std::string name;
  int first_count;
  /// It has none if this is negative.
  double target;
  Flags bot_flags{};
  Flags server_flags{};
  /// With none, all join at once.
  int joins_per_second = 0;
};

/// A run ends early once it has dropped a tick.
bool holds(const Load& load, int bots, bool quick, Series& runs) try {
  Flags server_flags = LiveRun::heroes_of(quick ? 10'000 : 1'000'000);
  server_flags.insert(server_flags.end(), load.server_flags.begin(), load.server_flags.end());
  Flags bot_flags{"--view", "32"};
  bot_flags.insert(bot_flags.end(), load.bot_flags.begin(), load.bot_flags.end());
  LiveRun run(server_flags, bots, quick ? 5 : 120, bot_flags,
              load.joins_per_second != 0 ? bots / load.joins_per_second : 0);
  const Totals before = run.totals();
  Totals after;
  do {
    std::this_thread::sleep_for(seconds(1));
    after = run.totals();
  } while (!quick && after.seconds - before.seconds < 60 && after.dropped_ticks == 0);
  const Totals spent = after.since(before);
  const CrowdReport crowd = run.dismiss_crowd();
  const bool held = crowd.content && after.dropped_ticks == 0 && crowd.interval_p50_ms < 55 &&
                    crowd.interval_p99_ms < 200;
  runs.rows.push_back({static_cast<double>(bots), spent.seconds, after.dropped_ticks,
                       1e3 * spent.cpu_seconds / spent.ticks,
                       spent.bytes_sent / spent.seconds / bots / 1e3, crowd.interval_p50_ms,
                       crowd.interval_p99_ms, held ? 1.0 : 0.0});
  return held;
} catch (const CrowdTurnedAway& refusal) {
  fmt::print(stderr, "{} bots could not all join:\n{}", bots, refusal.what());
  return false;
}

// It goes up or down by halves of its first count, until one holds and the next does not.
void find_most_bots(const Load& load, Report& report) {
  Series runs{"capacity: heroes at 60 Hz, " + load.name,
              {"  bots", "seconds", "dropped ticks", "server ms per tick", "kB/s per bot",
               "interval p50 ms", "interval p99 ms", "holds"}};
  const bool quick = report.quick();
  const int step = load.first_count / 2;
  int bots = quick ? 20 : load.first_count;
  if (holds(load, bots, quick, runs)) {
    while (!quick && holds(load, bots + step, quick, runs)) {
      bots += step;
    }
  } else if (!quick) {
    for (bots -= step / 2; bots > 0 && !holds(load, bots, quick, runs);) {
      bots -= step / 2;
    }
  }
  report.add(runs);
  report.add(Figure{"capacity: " + load.name, "bots", static_cast<double>(bots), -1, load.target});
}

}  // namespace

void capacity(Report& report) {
  const test::Scratch scratch;
  const std::string certificate = scratch.path("certificate");
  const std::string key = scratch.path("key");
  const std::string certify = fmt::format(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench "
      "-addext subjectAltName=IP:127.0.0.1 -out '{}' -keyout '{}' 2>/dev/null",
      certificate, key);
  if (std::system(certify.c_str()) != 0) {
    throw std::runtime_error("capacity: openssl could not make a certificate");
  }
  for (const Load& load :
       std::vector<Load>{{"bots that all decode", 1000, 1000},
                         {"a twentieth decode", 2000, 2000, {"--decode", "0.05"}},
                         {"a twentieth decode, and a tenth play",
                          1000,
                          -1,
                          {"--decode", "0.05", "--script", "watcher:9", "--script", "hunter"}},
                         {"a twentieth decode, with TLS, joining 50 a second",
                          1000,
                          -1,
                          {"--decode", "0.05", "--tls-ca", certificate},
                          {"--tls-cert", certificate, "--tls-key", key},
                          50}}) {
    find_most_bots(load, report);
  }
}

}  // namespace orrery::bench
