// orrery-bots: a load test, or the merging of several tests' reports.
#include <span>

#include "flags.hpp"
#include "load_test.hpp"
#include "outputs.hpp"
#include "program.hpp"
#include "report/formats.hpp"

namespace orrery::bots {
namespace {

void describe(CLI::App& app) {
  app.description("Loads a server with many scripted clients, and reports what they saw.");
  app.footer(
      "orrery-bots merge REPORT... joins JSON reports into one.\n"
      "Exit codes: 0 passed, 1 failed, 2 bad flag or script, 3 a threshold failed,\n"
      "4 the bots themselves were the bottleneck.");
}

int run_and_publish(Flags& flags, Outputs& outputs) {
  const RunOptions& run_options = flags.run_options();
  const std::vector<Assignment> plan = flags.plan();
  for (const std::string& threshold : outputs.thresholds()) {
    flags.require_recorded(threshold);
  }
  outputs.open();
  return outputs.publish(run(run_options, plan, client::catch_stop_signals()));
}

int load_test_main(int argc, char** argv) {
  Flags flags;
  Outputs outputs;
  return client::run_program(
      "orrery-bots", argc, argv,
      [&](CLI::App& app) {
        describe(app);
        flags.declare(app);
        outputs.declare(app);
      },
      [&] { return run_and_publish(flags, outputs); });
}

Report load_report(const std::string& path) {
  const std::string text = protocol::read_text_file(path, "report", std::size_t{64} << 20);
  try {
    return from_json(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + " is not a report: " + error.what());
  }
}

int merge_main(int argc, char** argv) {
  std::vector<std::string> paths;
  Outputs outputs;
  const auto declare = [&](CLI::App& app) {
    app.description("Joins the JSON reports of several runs, and judges them as one.");
    app.add_option("reports", paths, "Reports, or logs that have one as a line")
        ->type_name("FILE")
        ->take_all()
        ->required();
    outputs.declare(app);
  };
  return client::run_program("orrery-bots merge", argc, argv, declare, [&] {
    Report total = load_report(paths.front());
    for (const std::string& path : std::span(paths).subspan(1)) {
      total.merge(load_report(path));
    }
    outputs.open();
    return outputs.publish(total);
  });
}

}  // namespace
}  // namespace orrery::bots

int main(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == "merge"
             ? orrery::bots::merge_main(argc - 1, argv + 1)
             : orrery::bots::load_test_main(argc, argv);
}
