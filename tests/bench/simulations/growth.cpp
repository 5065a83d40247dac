// What ten times the entities cost, in time and in memory. Even plain arrays take more than ten
// times as long, as they leave the cache, so their growth is the bound.
#include <fmt/format.h>

#include "motion.hpp"
#include "resident.hpp"
#include "support/shipped.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Grown {
  std::string name;
  std::shared_ptr<server::Simulation> simulation;
  double bytes;
};

Grown grow(const std::string& scene, const std::vector<std::string>& overrides) {
  const double before = resident_bytes();
  const std::shared_ptr simulation = test::load_shipped(scene, {.overrides = overrides});
  test::run_ticks(*simulation, 120);
  return {scene, simulation, resident_bytes() - before};
}

std::vector<Grown> scenes_of(std::size_t entities) {
  return {grow("swarm", {fmt::format("movers={}", entities)}),
          grow("heroes", {fmt::format("heroes={}", entities / 10),
                          fmt::format("targets={}", entities - (entities / 10))})};
}

}  // namespace

void growth(Report& report) {
  const std::size_t few = report.quick() ? 1000 : 100'000;
  const std::array sizes{few, 10 * few};
  const std::array scenes{scenes_of(sizes[0]), scenes_of(sizes[1])};
  Comparison comparison{.title = "ten times the entities, on one thread",
                        .unit = "ms per tick",
                        .scale = 1e3,
                        .warm_up_runs = 2,
                        .turns = report.quick() ? 1 : 21,
                        .runs_per_turn = 10};
  // They do different work, so there is no result to compare.
  const auto add = [&](const std::string& name, std::size_t size, std::function<void()> run) {
    comparison.contenders.push_back(
        {fmt::format("{}, {}", name, sizes[size]), std::move(run), [] { return 0U; }});
  };
  for (const std::size_t size : {0U, 1U}) {
    add("plain arrays", size, plain_arrays({sizes[size], 1}).run);
  }
  for (std::size_t scene = 0; scene < scenes[0].size(); ++scene) {
    for (const std::size_t size : {0U, 1U}) {
      const Grown& grown = scenes[size][scene];
      add(grown.name, size, [&grown] { grown.simulation->tick(); });
    }
  }
  const std::vector<double> times = report.measure(comparison);
  for (std::size_t scene = 0; scene < scenes[0].size(); ++scene) {
    const std::string title = "ten times the entities in " + scenes[0][scene].name;
    report.add(Figure{.work = title + ", beside plain arrays: time",
                      .unit = "times",
                      .value = times[(2 * scene) + 3] / times[(2 * scene) + 2],
                      .at_most = times[1] / times[0]});
    report.add(Figure{.work = title + ": memory",
                      .unit = "times",
                      .value = scenes[1][scene].bytes / scenes[0][scene].bytes,
                      .at_most = 10});
  }
}

}  // namespace orrery::bench
