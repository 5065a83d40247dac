// How many bots with 32 m views the real programs hold on this machine, for a minute, with no
// dropped tick, disconnect or desync, and with nearly every snapshot delivered.
#include <csignal>
#include <thread>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "e2e/process.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using std::chrono::seconds;

bool holds(int entities, int bots, seconds duration) {
  const test::Server server({"heroes", "--set", fmt::format("heroes={}", entities / 10), "--set",
                             fmt::format("targets={}", entities / 10 * 9)});
  test::Process crowd({"orrery-bots", server.address(), "--count", std::to_string(bots), "--view",
                       "32", "--duration", "1000"});
  crowd.await_err(fmt::format("{0}/{0} connected", bots));
  // By then the keyframes are out, and the heroes no longer set out and arrive in step.
  const std::uint64_t settled_at =
      server.status("tick") +
      std::min<std::uint64_t>(300, 5 * static_cast<std::uint64_t>(duration.count()));
  test::await("the bots to settle", [&] { return server.status("tick") >= settled_at; });

  const std::uint64_t first_tick = server.status("tick");
  const std::uint64_t dropped_before = server.status("dropped_ticks");
  const auto started = std::chrono::steady_clock::now();
  std::uint64_t dropped = 0;
  std::chrono::duration<double> elapsed{};
  while (elapsed < duration && (dropped == 0 || elapsed < seconds(3))) {
    std::this_thread::sleep_for(seconds(1));
    dropped = server.status("dropped_ticks") - dropped_before;
    elapsed = std::chrono::steady_clock::now() - started;
  }
  const double rate = static_cast<double>(server.status("tick") - first_tick) / elapsed.count();
  crowd.signal(SIGTERM);
  const bool clean = crowd.wait() == 0;
  const nlohmann::json report = nlohmann::json::parse(crowd.out());
  const double interval = report["snapshot_interval_ms"]["p50"];
  const bool held = clean && dropped == 0 && interval < 55;
  fmt::print("  {:>9}{:>7}{:>9.0f}{:>7.1f}{:>9}{:>13}{:>9}{:>8.0f} /{:>4.0f}   {}\n", entities,
             bots, elapsed.count(), rate, dropped, report["disconnects"].get<int>(),
             report["desyncs"].get<int>(), interval,
             report["snapshot_interval_ms"]["p99"].get<double>(), held ? "holds" : "FAILS");
  std::fflush(stdout);
  if (report["desyncs"] != 0) {
    throw std::runtime_error("a bot's replica differed from the server's");
  }
  return held;
}

// From 1000 it doubles while they hold, or halves until they do.
int most_bots(int entities) {
  constexpr seconds minute{60};
  int bots = 1000;
  if (holds(entities, bots, minute)) {
    while (bots < 8000 && holds(entities, 2 * bots, minute)) {
      bots *= 2;
    }
    return bots;
  }
  while ((bots /= 2) > 100) {
    if (holds(entities, bots, minute)) {
      return bots;
    }
  }
  return 0;
}

}  // namespace

void capacity(Report& report) {
  const bool quick = report.quick();
  fmt::print(
      "\ncapacity: heroes at 60 Hz, and bots with 32 m views on the same processors\n"
      "   entities   bots  seconds     Hz  dropped  disconnects  desyncs  interval ms\n");
  if (quick) {
    holds(10'000, 10, seconds(1));
    return;
  }
  for (const int entities : {1'000'000, 500'000, 250'000}) {
    const int bots = most_bots(entities);
    fmt::print("  {} entities hold {} bots, at least 1000: {}\n", entities,
               bots != 0 ? std::to_string(bots) : "fewer than 125",
               bots >= 1000 ? "met" : "MISSED");
    if (bots >= 1000) {
      return;
    }
  }
}

}  // namespace orrery::bench
