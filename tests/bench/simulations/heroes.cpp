// The shipped heroes scene, with and without threads and vector code.
#include <fmt/format.h>

#include "application.hpp"
#include "simulation/simulation.hpp"
#include "workloads.hpp"

namespace orrery::bench {

void heroes(Report& report) {
  const bool quick = report.quick();
  const int count = quick ? 500 : 50'000;
  const Application application = simulations::application();
  // By tick 120 the heroes no longer set out and arrive in step.
  Comparison comparison{.title = fmt::format("heroes: {} heroes and {} targets", count, 10 * count),
                        .unit = "ms per tick",
                        .scale = 1e3,
                        .warm_up_runs = 120,
                        .turns = quick ? 1 : 21,
                        .runs_per_turn = 20,
                        .contenders = {}};
  for (const unsigned threads : {1U, 2U}) {
    for (const Simd simd : {Simd::scalar, Simd::best}) {
      const auto simulation = std::make_shared<server::Simulation>(
          server::find_scene("heroes", application.scenes), application.modules,
          server::SimulationOptions{.threads = threads,
                                    .simd = simd,
                                    .overrides = {fmt::format("heroes={}", count),
                                                  fmt::format("targets={}", 10 * count)}});
      comparison.contenders.push_back(
          {fmt::format("{}, {}", threads == 1 ? "1 thread" : "2 threads",
                       simd == Simd::scalar ? "scalar" : "vector"),
           [simulation] { simulation->tick(); },
           [simulation] { return simulation->world().hash(); }});
    }
  }
  report.measure(comparison);
}

}  // namespace orrery::bench
