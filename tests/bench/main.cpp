#include <fstream>

#include <CLI/CLI.hpp>

#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Workload {
  std::string name;
  void (*run)(Report&);
  /// A word that runs it together with others.
  std::string group{};
};

std::vector<Workload> workloads() {
  return {
      {"iteration", iteration},
      {"create", creation},
      {"destroy", destruction},
      {"add-remove", add_and_remove},
      {"get", get_by_id},
      {"memory", storage_size},
      {"compile", compile_time},
      {"math", elementary_functions},
      {"turning", turning_system},
      {"threads", threads},
      {"nearest", nearest},
      {"ladder", ladder},
      {"growth", growth},
      {"tenfold", tenfold},
      {"heroes", heroes},
      {"rotation", rotation},
      {"churn", churn},
      {"pyramid", pyramid, "physics"},
      {"pile", pile, "physics"},
      {"queries", queries, "physics"},
      {"characters", characters, "physics"},
      {"sleeping", sleeping, "physics"},
      {"more-bodies", more_bodies, "physics"},
      {"paths", paths, "navigation"},
      {"agents", agents, "navigation"},
      {"crowd", crowd, "navigation"},
      {"netcode", netcode},
      {"datagrams", datagrams},
      {"datagram-cost", datagram_cost},
      {"checkpoint", checkpoint},
      {"replication", replication},
      {"idle", idle},
      {"jitter", jitter},
      {"serving", serving},
      {"scaling", scaling},
      {"capacity", capacity},
      {"room-cost", room_cost, "rooms"},
      {"room-capacity", room_capacity, "rooms"},
      {"slow-neighbours", slow_neighbours, "rooms"},
      {"saved-rooms", saved_rooms, "rooms"},
  };
}

int run_benchmarks(int argc, char** argv) {
  std::vector<std::string> names{"physics", "navigation", "rooms"};
  std::ranges::transform(workloads(), std::back_inserter(names), &Workload::name);
  std::vector<std::string> only;
  std::string json_path;
  bool quick = false;
  CLI::App app("Measures Orrery beside its peers, and checks that all computed the same.");
  app.add_option("benchmark", only, "Run only these")->check(CLI::IsMember(names));
  app.add_option("--json", json_path, "Write the findings to this file too")->type_name("FILE");
  app.add_flag("--quick", quick, "Tiny sizes: this checks the results, and its times mean nothing");
  CLI11_PARSE(app, argc, argv);

  // A path that cannot be written is refused before the run, and a run that fails keeps the old
  // file.
  if (!json_path.empty() && !std::ofstream(json_path, std::ios::app)) {
    throw std::runtime_error("cannot write " + json_path);
  }
  Report report(quick);
  for (const Workload& workload : workloads()) {
    if (only.empty() || std::ranges::count(only, workload.name) != 0 ||
        std::ranges::count(only, workload.group) != 0) {
      workload.run(report);
    }
  }
  report.print_targets();
  if (!json_path.empty() && !(std::ofstream(json_path) << report.json() << '\n' << std::flush)) {
    throw std::runtime_error("cannot write " + json_path);
  }
  return 0;
}

}  // namespace
}  // namespace orrery::bench

int main(int argc, char** argv) try {
  return orrery::bench::run_benchmarks(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "orrery-bench: %s\n", error.what());
  return 1;
}
