// How long after it was due a tick is done, on two threads, while something else keeps a processor
// busy. A worker that loses its processor in the middle of a job holds up the whole tick.
#include <array>
#include <cmath>
#include <thread>

#include <fmt/format.h>

#include "application.hpp"
#include "base/tick_clock.hpp"
#include "base/tick_times.hpp"
#include "simulation/simulation.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

void tick_in_real_time(server::Simulation& simulation, int ticks, server::TickTimes& times) {
  server::TickClock clock(60, server::Clock::now());
  for (int tick = 0; tick < ticks; ++tick) {
    const server::TimePoint due = clock.deadline();
    std::this_thread::sleep_until(due);
    simulation.tick();
    const server::TimePoint done = server::Clock::now();
    times.add(done - due);
    clock.advance(done);
  }
}

void hog(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
  }
}

}  // namespace

void jitter(Report& report) {
  const bool quick = report.quick();
  const int count = quick ? 500 : 25'000;
  const Application application = simulations::application();
  Series series{
      fmt::format("jitter: heroes with {} entities at 60 Hz, from due to done", 10 * count),
      {"threads", "busy processors", "p50 us", "p99 us", "most us"}};
  std::vector<std::uint64_t> hashes;
  for (const unsigned threads : {1U, 2U}) {
    server::Simulation simulation(
        server::find_scene("heroes", application.scenes), application.modules,
        {.threads = threads,
         .overrides = {fmt::format("heroes={}", count), fmt::format("targets={}", 9 * count)}});
    for (int tick = 0; tick < 120; ++tick) {
      simulation.tick();
    }
    std::array<server::TickTimes, 2> times;
    for (int turn = 0; turn < (quick ? 1 : 5); ++turn) {
      tick_in_real_time(simulation, quick ? 5 : 120, times[0]);
      const std::jthread neighbour(hog);
      tick_in_real_time(simulation, quick ? 5 : 120, times[1]);
    }
    for (double busy = 0; const server::TickTimes& some : times) {
      const auto [p50, p99, most] = some.summary();
      series.rows.push_back({static_cast<double>(threads), busy++, std::round(1e3 * p50),
                             std::round(1e3 * p99), std::round(1e3 * most)});
    }
    hashes.push_back(simulation.world().hash());
  }
  if (hashes.front() != hashes.back()) {
    throw std::runtime_error("jitter: the threads changed the result");
  }
  report.add(series);
}

}  // namespace orrery::bench
