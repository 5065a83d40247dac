#include "command_line.hpp"

#include <charconv>
#include <limits>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "input_error.hpp"
#include "scene/listing.hpp"

namespace orrery::server {
namespace {

// CLI11 on its own would read "010" as octal, wrap "-1" round, and let "nan" through a range.
template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& target,
                        const std::string& help, std::type_identity_t<Number> low,
                        std::type_identity_t<Number> high = std::numeric_limits<Number>::max()) {
  const auto read = [&target, flag, low, high](const std::string& text) {
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, target);
    if (error != std::errc{} || end != last || !(target >= low) || target > high) {
      throw InputError(fmt::format("{} {}: expected a {}number from {} to {}", flag, text,
                                   std::is_integral_v<Number> ? "whole " : "", low, high));
    }
  };
  return app.add_option_function<std::string>(flag, read, help)
      ->type_name("N")
      ->default_str(fmt::format("{}", target));
}

// An empty name is usually an unset shell variable, and must not pass for a flag left out.
std::string refuse_empty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

CLI::App& add_command(CLI::App& app, CommandLine& line, CommandLine::Command command,
                      const std::string& name, const std::string& help) {
  CLI::App& sub = *app.add_subcommand(name, help);
  sub.callback([&line, command] { line.command = command; });
  sub.add_option("scene", line.scene, "A scene file, or the name of a built-in scene")
      ->type_name("SCENE")
      ->check(refuse_empty)
      ->required(command != CommandLine::Command::run);

  SimulationOptions& options = line.simulation;
  add_number(sub, "--tick-rate", options.world.tick_rate, "Ticks per second", 1, 1000);
  add_number(sub, "--threads", options.threads, "Threads that run systems", 1,
             JobPool::max_threads);
  add_number(sub, "--seed", options.world.seed, "Seed of all random numbers", 0);
  const auto choose_simd = [&options](const std::string& choice) {
    options.simd = choice == "scalar" ? Simd::scalar : Simd::best;
  };
  sub.add_option_function<std::string>("--simd", choose_simd, "Vector code; results are the same")
      ->check(CLI::IsMember({"best", "scalar"}))
      ->default_str("best");
  sub.add_option("--set", options.overrides, "Override a parameter of the scene; may be repeated")
      ->type_name("PARAM=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  return sub;
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application) {
  using Command = CommandLine::Command;
  CommandLine line;
  line.simulation.threads = JobPool::available_threads();
  line.simulation.built_in_scenes = application.scenes;
  NetworkOptions& network = line.serve.network;

  CLI::App app("A headless simulation server.", std::string(application.name));
  app.set_version_flag("--version", std::string(application.version));
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();

  CLI::App& run =
      add_command(app, line, Command::run, "run", "Run a scene and serve it to clients");
  run.add_option("--bind", network.bind, "Address to listen on")
      ->type_name("IP")
      ->capture_default_str();
  add_number(run, "--port", network.port, "Port for clients; 0 takes a free one", 0);
  add_number(run, "--http-port", network.http_port, "Port for HTTP; 0 takes a free one", 0);
  add_number(run, "--snapshot-rate", line.serve.snapshot_rate, "Snapshots per second", 0.1, 1000);
  add_number(run, "--max-clients", network.max_clients, "Connections on the client port", 1,
             1'000'000);
  ReplicationOptions& replication = line.serve.replication;
  add_number(run, "--max-view", replication.max_view, "The longest side of a client's view", 0, 1e9)
      ->type_name("METRES")
      ->default_str("");
  add_number(run, "--cell-size", replication.cell_size,
             "The side of the cells that views are made of", 1, 1e6)
      ->type_name("METRES");

  CLI::App& simulate =
      add_command(app, line, Command::simulate, "simulate",
                  "Run a scene with no network, as fast as it goes, and print a JSON report");
  add_number(simulate, "--ticks", line.simulate.ticks, "How many ticks to run", 0)
      ->required()
      ->default_str("");
  simulate.add_option("--dump", line.simulate.dump, "Write the final world as JSON Lines")
      ->type_name("FILE")
      ->check(refuse_empty);

  add_command(app, line, Command::check, "check", "Load a scene and report any mistake in it");
  app.add_subcommand("scenes", "List the built-in scenes, with their parameters")
      ->callback([&line] { line.command = Command::scenes; });
  app.footer([&] {
    return "Scenes, with the parameters that --set can change:\n" + list_scenes(application.scenes);
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + " (see --help)");
  }
  if (app.get_subcommands().empty()) {
    throw InputError("expected a command: run, simulate, check or scenes (see --help)");
  }
  if (network.port != 0 && network.port == network.http_port) {
    throw InputError(
        fmt::format("--port and --http-port are both {}: they must differ", network.port));
  }
  return line;
}

}  // namespace orrery::server
