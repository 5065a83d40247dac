#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/simd.hpp>

#include "workloads.hpp"

int main(int argc, char** argv) try {
  std::string only;
  bool quick = false;
  CLI::App app("Measures Orrery beside its peers, and checks that all computed the same.");
  app.add_option("benchmark", only, "Run only this one")
      ->check(CLI::IsMember(
          {"iteration", "heroes", "rotation", "churn", "checkpoint", "replication", "capacity"}));
  app.add_flag("--quick", quick, "Tiny sizes: this checks the results, and its times mean nothing");
  CLI11_PARSE(app, argc, argv);

  fmt::print("{} processors, vector code: {}. Times and ratios are medians.\n",
             orrery::JobPool::available_threads(), orrery::instruction_set(orrery::Simd::best));
  using namespace orrery::bench;
  for (const auto& [name, run] : {std::pair("iteration", &iteration),
                                  {"heroes", &heroes},
                                  {"rotation", &rotation},
                                  {"churn", &churn},
                                  {"checkpoint", &checkpoint},
                                  {"replication", &replication},
                                  {"capacity", &capacity}}) {
    if (only.empty() || only == name) {
      run(quick);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "orrery-bench: %s\n", error.what());
  return 1;
}
