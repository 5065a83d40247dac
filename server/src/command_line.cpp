#include "command_line.hpp"

#include <charconv>
#include <limits>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "input_error.hpp"
#include "network/http_flags.hpp"
#include "scene/listing.hpp"
#include "secret.hpp"

namespace orrery::server {
namespace {

// CLI11 on its own would read "010" as octal, wrap "-1" round, and let "nan" through a range.
template <class Number>
Number read_number(const std::string& flag, const std::string& text, Number low, Number high) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc{} || end != last || !(number >= low) || number > high) {
    throw InputError(fmt::format("{} {}: expected a {}number from {} to {}", flag, text,
                                 std::is_integral_v<Number> ? "whole " : "", low, high));
  }
  return number;
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& target,
                        const std::string& help, std::type_identity_t<Number> low,
                        std::type_identity_t<Number> high = std::numeric_limits<Number>::max()) {
  const auto read = [&target, flag, low, high](const std::string& text) {
    target = read_number(flag, text, low, high);
  };
  return app.add_option_function<std::string>(flag, read, help)
      ->type_name("N")
      ->default_str(fmt::format("{}", target));
}

// An empty name is usually an unset shell variable, and must not pass for a flag left out.
std::string refuse_empty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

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
  sub.add_option("--set", options.overrides, "Override a parameter of the scene; may be repeated")
      ->type_name("PARAM=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  return sub;
}

CLI::Option* add_role(CLI::App& app, const std::string& flag, Role& target, const std::string& help,
                      const std::vector<std::string>& allowed) {
  const auto read = [&target](const std::string& name) {
    target = static_cast<Role>(std::ranges::find(role_names, name) - role_names.begin());
  };
  return app.add_option_function<std::string>(flag, read, help)->check(CLI::IsMember(allowed));
}

void add_secret_file(CLI::App& app, std::string& file) {
  app.add_option("--token-secret-file", file, "The key of join tokens; or ORRERY_TOKEN_SECRET")
      ->type_name("FILE")
      ->check(refuse_empty);
}

void add_listening_flags(CLI::App& app, ServeOptions& options) {
  NetworkOptions& network = options.network;
  app.add_option("--bind", network.bind, "Address to listen on")
      ->type_name("IP")
      ->capture_default_str();
  add_number(app, "--port", network.port, "Port for clients; 0 takes a free one", 0);
  add_number(app, "--http-port", network.http_port, "Port for HTTP; 0 takes a free one", 0);
  add_number(app, "--snapshot-rate", options.snapshot_rate, "Snapshots per second", 0.1, 1000);
  add_number(app, "--max-clients", network.max_clients, "Connections, over TCP and WebSocket", 1,
             1'000'000);
  ReplicationOptions& replication = options.replication;
  add_number(app, "--max-view", replication.max_view, "The longest side of a client's view", 0, 1e9)
      ->type_name("METRES")
      ->default_str("");
  add_number(app, "--cell-size", replication.cell_size,
             "The side of the cells that views are made of", 1, 1e6)
      ->type_name("METRES");
  add_role(app, "--anonymous", options.gate.anonymous,
           "What a client with no token may be: by default a player, or none if there is a secret",
           {"none", "spectator", "player"});
}

void add_play_flags(CLI::App& run, ServeOptions& options) {
  PlayOptions& play = options.play;
  add_number(run, "--max-players", play.max_players, "Players in a world, connected or not", 0,
             1'000'000);
  add_number(run, "--grace", play.grace_seconds, "How long a player may be disconnected", 0, 86'400)
      ->type_name("SECONDS");
  add_number(run, "--command-rate", play.command_rate, "A player's commands per second", 0.1, 1e6);
  add_number(run, "--service-rate", play.service_rate, "A service's commands per second", 0.1, 1e8);
  run.add_option("--outbox", play.outbox, "Add the outbox's events to a file, as JSON Lines")
      ->type_name("FILE")
      ->check(refuse_empty);
}

void add_upgrade_flags(CLI::App& app, OpenOptions& options) {
  app.add_option("--drop", options.drops, "Let saved data go that has no place; may be repeated")
      ->type_name("COMPONENT[.FIELD]")
      ->allow_extra_args(false)
      ->take_all();
  app.add_flag("--force-replay", options.force_replay,
               "Replay the journal even if the code has changed");
}

void add_save_flags(CLI::App& run, CommandLine& line) {
  SaveOptions& save = line.save;
  CLI::Option* directory =
      run.add_option("--data-dir", save.directory, "Keep the world here, and resume it from here")
          ->type_name("DIR")
          ->check(refuse_empty);
  add_number(run, "--checkpoint-interval", save.checkpoint_seconds, "Time between checkpoints",
             0.01, 86'400)
      ->type_name("SECONDS");
  add_number(run, "--keep-checkpoints", save.kept_checkpoints, "How many are kept", 2, 1'000'000);
  add_number(run, "--sync-interval", save.sync_milliseconds, "Time between syncs of the journal", 1,
             10'000)
      ->type_name("MS");
  add_number(run, "--hash-interval", save.hash_seconds, "Time between the journal's state hashes",
             0, 86'400)
      ->type_name("SECONDS");
  add_upgrade_flags(run, line.open);
  run.add_flag("--replace-scene", line.open.replace_scene,
               "Go on with the scene, parameters and assets that are given, not the saved ones")
      ->needs(directory);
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
  CLI::Option* dump = replay.add_option("--dump", options.dump, "Write the world as JSON Lines")
                          ->type_name("FILE")
                          ->check(refuse_empty);
  CLI::Option* serve =
      replay.add_flag("--serve", options.serve, "Play it to viewers, with the flags below")
          ->excludes(dump);
  replay.add_flag("--list", options.list, "Print the journal as JSON Lines, and run nothing")
      ->excludes(to, from, dump, serve);
  add_processor_flags(replay, line.open.simulation);
  add_upgrade_flags(replay, line.open);
  return replay;
}

CLI::App& add_token_command(CLI::App& app, CommandLine& line) {
  CLI::App& token = *app.add_subcommand("token", "Print a new join token");
  token.callback([&line] { line.command = CommandLine::Command::token; });
  Pass& pass = line.token.pass;
  add_role(token, "--role", pass.role, "What it may be", {"spectator", "player", "service"})
      ->default_str("player");
  token.add_option("--subject", pass.subject, "The player's account, or the service's name");
  token.add_option("--world", pass.world, "The one world that it is for");
  add_number(token, "--expires-in", line.token.seconds, "How long it is valid", 1, 3'200'000'000)
      ->type_name("SECONDS");
  token.add_option("--claim", line.token.claims, "A claim of your own; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  return token;
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application) {
  using Command = CommandLine::Command;
  CommandLine line;
  line.open.simulation.threads = JobPool::available_threads();
  line.open.simulation.built_in_scenes = application.scenes;
  NetworkOptions& network = line.serve.network;

  CLI::App app("A headless simulation server.", std::string(application.name));
  app.set_version_flag("--version", std::string(application.version));
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();

  CLI::App& run =
      add_command(app, line, Command::run, "run", "Run a scene and serve it to clients");
  add_play_flags(run, line.serve);
  add_save_flags(run, line);
  CLI::App& replay = add_replay_command(app, line);
  HttpFlags http_flags;
  std::string secret_file;
  for (CLI::App* listener : {&run, &replay}) {
    add_listening_flags(*listener, line.serve);
    http_flags.add_to(*listener, network.http);
    add_secret_file(*listener, secret_file);
  }
  add_secret_file(add_token_command(app, line), secret_file);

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
  add_number(add_command(app, line, Command::verify, "verify",
                         "Run a scene on different numbers of threads, and name what differs"),
             "--ticks", line.verify_ticks, "How many ticks to run", 0);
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
    throw InputError(
        "expected a command: run, simulate, check, verify, replay, scenes or token (see --help)");
  }
  line.open.seed_given = run.count("--seed") != 0;
  line.open.tick_rate_given = run.count("--tick-rate") != 0;
  if (network.port != 0 && network.port == network.http_port) {
    throw InputError(
        fmt::format("--port and --http-port are both {}: they must differ", network.port));
  }
  const bool listens = line.command == Command::run || line.replay.serve;
  if (listens) {
    http_flags.read_tokens(network.http);
  }
  if (listens || line.command == Command::token) {
    Gate& gate = line.serve.gate;
    gate.secret = read_secret(secret_file, "ORRERY_TOKEN_SECRET", min_token_secret_bytes);
    gate.anonymous =
        gate.secret.empty() || run.count("--anonymous") + replay.count("--anonymous") != 0
            ? gate.anonymous
            : Role::none;
  }
  return line;
}

}  // namespace orrery::server
