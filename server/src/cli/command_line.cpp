#include "cli/command_line.hpp"

#include <iostream>

#include "base/cpu_quota.hpp"
#include "cli/match_flags.hpp"
#include "cli/serving_flags.hpp"
#include "cli/settings.hpp"
#include "runtime/credentials.hpp"
#include "scene/scene_listing.hpp"

namespace orrery::server {
namespace {

void add_processor_flags(CLI::App& sub, SimulationOptions& options) {
  add_number(sub, "--threads", options.threads, "Threads that run systems", 1,
             JobPool::max_threads);
  const auto choose_simd = [&options](const std::string& choice) {
    options.simd = choice == "scalar" ? Simd::scalar : Simd::best;
  };
  sub.add_option_function<std::string>("--simd", choose_simd, "Vector code; results are the same")
      ->check(CLI::IsMember({"best", "scalar"}))
      ->default_str("best");
}

CLI::App& add_command(CLI::App& app, CommandLine& line, CommandLine::Command command,
                      const std::string& name, const std::string& help) {
  CLI::App& sub = *app.add_subcommand(name, help);
  sub.callback([&line, command] { line.command = command; });
  sub.add_option("scene", line.open.scene, "A scene file, or the name of a built-in scene")
      ->type_name("SCENE")
      ->check(refuse_empty)
      ->required(command != CommandLine::Command::run);

  SimulationOptions& options = line.open.simulation;
  add_number(sub, "--tick-rate", options.world.tick_rate, "Ticks per second", 1, 1000);
  add_number(sub, "--seed", options.world.seed, "Seed of all random numbers", 0);
  add_processor_flags(sub, options);
  add_list(sub, "--set", options.overrides, "PARAM=VALUE", "Override a parameter of the scene");
  return sub;
}

CLI::Option* add_tick(CLI::App& app, const std::string& flag, std::optional<std::uint64_t>& target,
                      const std::string& help) {
  const auto read = [&target, flag](const std::string& text) {
    target = read_number<std::uint64_t>(flag, text, 0, std::numeric_limits<std::int64_t>::max());
  };
  return app.add_option_function<std::string>(flag, read, help)->type_name("N");
}

CLI::App& add_replay_command(CLI::App& app, CommandLine& line) {
  CLI::App& replay = *app.add_subcommand(
      "replay", "Rebuild a tick from a data directory, and print a JSON report");
  replay.callback([&line] { line.command = CommandLine::Command::replay; });
  ReplayOptions& options = line.replay;
  replay.add_option("directory", options.directory, "It is only read")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""))
      ->required();
  CLI::Option* to = add_tick(replay, "--to-tick", options.to_tick, "By default, the last");
  CLI::Option* from = add_tick(replay, "--from-tick", options.from_tick,
                               "Start this early, and check every hash on the way");
  CLI::Option* dump = add_file(replay, "--dump", options.dump, "Write the world as JSON Lines");
  CLI::Option* save =
      add_file(replay, "--save", options.save, "Start a new data directory at that tick")
          ->type_name("DIR");
  CLI::Option* serve =
      replay.add_flag("--serve", options.serve, "Play it to viewers, with the flags below")
          ->excludes(dump, save);
  replay.add_flag("--list", options.list, "Print the journal as JSON Lines, and run nothing")
      ->excludes(to, from, dump, save, serve);
  add_processor_flags(replay, line.open.simulation);
  add_upgrade_flags(replay, line.open);
  return replay;
}

void add_verify_command(CLI::App& app, CommandLine& line) {
  CLI::App& verify = add_command(
      app, line, CommandLine::Command::verify, "verify",
      "Run a scene on different numbers of threads and through restores, and name what differs");
  VerifyOptions& options = line.verify;
  add_tick(verify, "--ticks", options.ticks,
           "How many ticks to run; by default 600, or all of a recording");
  CLI::Option* recording =
      verify.add_option("--recording", options.recording, "Play this data directory, not a scene")
          ->type_name("DIR")
          ->check(CLI::ExistingDirectory.description(""))
          ->excludes("scene", "--seed", "--tick-rate", "--set");
  add_tick(verify, "--from-tick", options.from_tick, "Start this early; by default, at the oldest")
      ->needs(recording);
  verify.get_option("scene")->required(false);
}

void add_schema_command(CLI::App& app, CommandLine& line) {
  CLI::App& schema =
      add_command(app, line, CommandLine::Command::schema, "schema",
                  "Write a game's components, inputs, commands and events as types for a client");
  SchemaOptions& options = line.schema;
  schema.add_option("--language", options.language, "The client's language")
      ->check(CLI::IsMember({"cpp", "csharp", "typescript", "python"}))
      ->required();
  schema.add_option("--namespace", options.scope, "By default game in C++, and Game in C#")
      ->type_name("NAME")
      ->check(refuse_empty);
  add_file(schema, "-o,--output", options.output,
           "It is replaced whole, and only if it differs; by default, the code is printed");
}

void add_finite_flag(CLI::App& sub, SimulationOptions& options) {
  sub.add_flag("--check-finite", options.check_finite,
               "Fail at the first NaN or infinity in a component, and name what wrote it");
}

CLI::App& add_token_command(CLI::App& app, CommandLine& line) {
  CLI::App& token = *app.add_subcommand("token", "Print a new join token");
  token.callback([&line] { line.command = CommandLine::Command::token; });
  TokenClaims& granted = line.token.granted;
  add_role(token, "--role", granted.role, "What it may be", {"spectator", "player", "service"})
      ->default_str("player");
  token.add_option("--subject", granted.subject, "The player's account, or the service's name");
  token.add_option("--world", granted.world, "The one world that it is for");
  token.add_option("--audience", line.token.audience, "For a server that has --token-audience");
  token.add_option("--issuer", line.token.issuer, "For a server that has --token-issuer");
  add_number(token, "--expires-in", line.token.seconds, "How long it is valid", 1, 3'200'000'000)
      ->type_name("SECONDS");
  add_list(token, "--claim", line.token.claims, "NAME=VALUE", "A claim of your own");
  return token;
}

void add_new_command(CLI::App& app, CommandLine& line) {
  CLI::App& create = *app.add_subcommand("new", "Start a game's project in a new folder");
  create.callback([&line] { line.command = CommandLine::Command::create; });
  create.add_option("name", line.project_name, "Of the folder and the program, such as my-game")
      ->type_name("NAME")
      ->required();
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application) {
  using Command = CommandLine::Command;
  CommandLine line;
  line.open.simulation.threads =
      std::min(JobPool::available_threads(), cpu_quota().value_or(JobPool::max_threads));
  line.open.simulation.built_in_scenes = application.scenes;
  const NetworkOptions& network = line.serve.network;

  CLI::App app("A headless simulation server.", std::string(application.name));
  app.set_version_flag("--version", std::string(application.version));
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();

  CLI::App& run =
      add_command(app, line, Command::run, "run", "Run a scene and serve it to clients");
  add_play_flags(run, line.serve);
  add_save_flags(run, line);
  add_match_flags(run, line.matches);
  add_watch_flags(run, line.watch);
  CLI::App& replay = add_replay_command(app, line);
  run.add_flag("--paused", line.serve.paused, "Run no tick until the admin API resumes the world");
  run.add_flag("--wait-for-allocation", line.wait_for_allocation,
               "Run no tick until Agones has allocated the server");
  add_number(run, "--max-worlds", line.max_worlds, "Worlds in this process", 1, 4096);
  add_finite_flag(run, line.open.simulation);
  add_finite_flag(replay, line.open.simulation);
  ServingFlags serving(line);
  serving.add_listening(run);
  serving.add_listening(replay);
  serving.add_token_secret(add_token_command(app, line));
  Settings settings(run);

  CLI::App& simulate =
      add_command(app, line, Command::simulate, "simulate",
                  "Run a scene with no network, as fast as it goes, and print a JSON report");
  add_number(simulate, "--ticks", line.simulate.ticks, "How many ticks to run", 0)
      ->required()
      ->default_str("");
  add_file(simulate, "--dump", line.simulate.dump, "Write the final world as JSON Lines");
  add_finite_flag(simulate, line.open.simulation);

  add_command(app, line, Command::check, "check", "Load a scene and report any mistake in it");
  add_verify_command(app, line);
  CLI::App& bake = add_command(app, line, Command::bake, "bake",
                               "Write a scene's navigation meshes to a file that it can load");
  add_file(bake, "--output", line.bake_output, "It is replaced whole, or not at all")->required();
  add_schema_command(app, line);
  app.add_subcommand("scenes", "List the built-in scenes, with their parameters")
      ->callback([&line] { line.command = Command::scenes; });
  // A game's own server has no use for it.
  const bool starts_projects = application.name == "orrery-server";
  if (starts_projects) {
    add_new_command(app, line);
  }
  app.footer([&] {
    return "Scenes, with the parameters that --set can change:\n" + list_scenes(application.scenes);
  });

  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  if (!arguments.empty() && arguments.front() == "run") {
    arguments = settings.complete({arguments.begin() + 1, arguments.end()});
    arguments.insert(arguments.begin(), "run");
  }
  try {
    // It takes them from the back.
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + " (see --help)");
  }
  if (app.get_subcommands().empty()) {
    throw InputError(fmt::format(
        "expected a command: {}run, simulate, check, verify, bake, schema, replay, scenes or token "
        "(see --help)",
        starts_projects ? "new, " : ""));
  }
  if (line.command == Command::verify && line.open.scene.empty() && line.verify.recording.empty()) {
    throw InputError("a scene is required, or --recording DIR (see --help)");
  }
  line.watch.arguments.assign(argv, argv + argc);
  line.watch.settings_file = settings.file();
  line.open.seed_given = run.count("--seed") != 0;
  line.open.tick_rate_given = run.count("--tick-rate") != 0;
  if (network.port != 0 && network.port == network.http_port) {
    throw InputError(
        fmt::format("--port and --http-port are both {}: they must differ", network.port));
  }
  line.open.scene = line.open.scene.empty() ? settings.scene() : line.open.scene;
  if (line.command == Command::run || line.replay.serve) {
    serving.read_secrets(line.replay.serve ? replay : run);
  } else if (line.command == Command::token) {
    read_token_secret(line.serve);
  }
  if (line.command == Command::run) {
    read_store_address(line.matches);
  }
  if (settings.wants_printing()) {
    std::cout << settings.print(line.open.scene) << '\n';
    return std::nullopt;
  }
  return line;
}

}  // namespace orrery::server
