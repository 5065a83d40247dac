// What a second thread gives a system that only computes, and what it costs to hand out a job.
#include <array>
#include <numeric>

#include <fmt/format.h>

#ifdef ORRERY_HAS_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#endif

#include <orrery/ecs/noise.hpp>

#include "stage.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

void ride_waves(Position& position, const Time& time) {
  const float drift = static_cast<float>(time.tick) * time.dt;
  position.y = 0;
  for (const float frequency : {1.F, 2.F, 4.F, 8.F}) {
    position.y += noise((position.x * frequency) + drift, position.z * frequency) / frequency;
  }
}

Contender waves(int count, unsigned threads) {
  const auto stage =
      std::make_shared<Stage>([](Module& module) { module.system<ride_waves>("ride"); }, threads);
  Random random(1);
  for (int index = 0; index < count; ++index) {
    stage->world.create(Position{{random.uniform(0, 100), 0, random.uniform(0, 100)}});
  }
  return {threads == 1 ? "1 thread" : "2 threads", [stage] { stage->schedule.tick(); },
          [stage] { return stage->world.hash(); }};
}

void compare_threads(Report& report) {
  const int count = report.quick() ? 1000 : 100'000;
  report.measure({.title = fmt::format("four octaves of noise for {} entities", count),
                  .unit = "ms per tick",
                  .scale = 1e3,
                  .warm_up_runs = 2,
                  .turns = report.quick() ? 1 : 21,
                  .runs_per_turn = 5,
                  .contenders = {waves(count, 1), waves(count, 2)},
                  .targets = {{"2 threads", faster_by, 1.7, "1 thread"}}});
}

/// `fork` gets a count, and what to do for each index below it.
template <class Fork>
Contender forking(const char* name, std::size_t count, const Fork& fork) {
  struct alignas(64) Counter {
    std::uint64_t value = 0;
  };
  const auto counters = std::make_shared<std::vector<Counter>>(count);
  const auto digest = [counters] {
    return std::transform_reduce(counters->begin(), counters->end(), std::uint64_t{0}, std::plus(),
                                 [](const Counter& counter) { return detail::mix(counter.value); });
  };
  const auto run = [counters, fork] {
    fork(counters->size(), [&](std::size_t index) { (*counters)[index].value += index + 1; });
  };
  return {name, run, digest};
}

void compare_forks(std::size_t count, Report& report) {
  Contender peer{"oneTBB"};
#ifdef ORRERY_HAS_TBB
  const tbb::global_control two_threads(tbb::global_control::max_allowed_parallelism, 2);
  peer = forking("oneTBB", count, [](std::size_t size, const auto& job) {
    tbb::parallel_for(std::size_t{0}, size, job);
  });
#endif
  const auto pool = std::make_shared<JobPool>(2);
  const Contender ours = forking("Orrery", count, [pool](std::size_t size, const auto& job) {
    pool->parallel_for(size, [&](std::size_t index, unsigned /*lane*/) { job(index); });
  });
  report.measure({.title = fmt::format("fork and join of {} additions on 2 threads", count),
                  .unit = "µs",
                  .scale = 1e6,
                  .warm_up_runs = 100,
                  .turns = report.quick() ? 1 : 21,
                  .runs_per_turn = report.quick() ? 10 : 10'000,
                  .contenders = {peer, ours},
                  .targets = {{"Orrery", costs_at_most, 1, "oneTBB"}}});
}

}  // namespace

void threads(Report& report) {
  compare_threads(report);
  compare_forks(2, report);
  compare_forks(64, report);
}

}  // namespace orrery::bench
