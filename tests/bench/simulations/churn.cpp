// Whether a world slows down with age: spawn-and-remove after an hour, beside itself when young.
#include <fmt/format.h>

#include "support/shipped.hpp"
#include "workloads.hpp"

namespace orrery::bench {

void churn(Report& report) {
  const bool quick = report.quick();
  Comparison comparison{.title = "spawn-and-remove: the tick's cost by the world's age",
                        .unit = "us per tick",
                        .scale = 1e6,
                        .turns = quick ? 1 : 21,
                        .runs_per_turn = 30,
                        .targets = {{"after 60 minutes", costs_at_most, 1.2, "after 2 minutes"}}};
  for (const int minutes : {2, 60}) {
    const std::shared_ptr simulation = test::load_shipped(
        "spawn-and-remove", {.overrides = {quick ? "count_y=1" : "count_y=100"}});
    test::run_ticks(*simulation, minutes * 60 * 60);
    // Their states differ, but each place must still have its cube or be waiting for one.
    comparison.contenders.push_back({fmt::format("after {} minutes", minutes),
                                     [simulation] { simulation->tick(); },
                                     [simulation] { return simulation->world().size(); }});
  }
  report.measure(comparison);
}

}  // namespace orrery::bench
