#include <iostream>

#include <orrery/protocol/printable.hpp>
#include <orrery/server/server_main.hpp>

#include "base/crash_report.hpp"
#include "base/input_error.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "cli/bake_command.hpp"
#include "cli/command_line.hpp"
#include "cli/determinism_check.hpp"
#include "cli/new_command.hpp"
#include "cli/serve_recording.hpp"
#include "persistence/replay_advice.hpp"
#include "runtime/watch.hpp"
#include "scene/scene_listing.hpp"

namespace orrery {
namespace {

using namespace server;

void print_result(const std::string& line) {
  if (!(std::cout << line << '\n' << std::flush)) {
    throw std::runtime_error("cannot write to standard output");
  }
}

void listen(const CommandLine& line, const Application& application,
            const std::atomic<bool>& stop) {
  allow_many_connections();
  catch_reload_signal();
  if (line.watch.enabled && !line.replay.serve) {
    serve_and_watch(application, line, stop, line.log_format);
    return;
  }
  Log log(line.log_format);
  if (line.replay.serve) {
    serve_recording(application, line.open, line.replay, line.serve, stop, log);
  } else {
    serve(application, line, stop, log);
  }
}

void run_replay(const CommandLine& line, const Application& application,
                const std::atomic<bool>& stop) {
  if (line.replay.list) {
    list_journal(line.replay.directory, std::cout);
  } else {
    const CrashContext context(replay_advice(line.replay.directory));
    print_result(replay(application, line.open, line.replay, stop));
  }
}

void run_offline(const CommandLine& line, const Application& application,
                 const std::atomic<bool>& stop) {
  const CrashContext context(line.verify.recording.empty() ? simulate_advice(application, line.open)
                                                           : replay_advice(line.verify.recording));
  if (line.command == CommandLine::Command::verify) {
    print_result(check_determinism(application, line.open, line.verify, stop));
    return;
  }
  const SceneSource source = find_scene(line.open.scene, application.scenes);
  Log log;
  Simulation simulation(source, application.modules, line.open.simulation);
  simulation.log_to(log);
  print_result(line.command == CommandLine::Command::simulate
                   ? simulate(simulation, line.simulate, stop, log)
                   : protocol::printable(source.origin) + ": ok, " +
                         std::to_string(simulation.world().size()) + " entities");
}

void execute(const CommandLine& line, const Application& application) {
  if (line.command == CommandLine::Command::scenes) {
    print_result(list_scenes(application.scenes));
    return;
  }
  if (line.command == CommandLine::Command::token) {
    print_result(make_token(line.token, line.serve.token_verifier.secret));
    return;
  }
  report_crashes();
  // These two have nothing to save, so a signal ends them at once.
  if (line.command == CommandLine::Command::schema) {
    print_result(write_schema(application, find_scene(line.open.scene, application.scenes),
                              line.open.simulation, line.schema));
    return;
  }
  if (line.command == CommandLine::Command::bake) {
    print_result(bake_to_file(find_scene(line.open.scene, application.scenes), application.modules,
                              line.open.simulation, line.bake_output));
    return;
  }
  const std::atomic<bool>& stop = catch_stop_signals();
  if (line.command == CommandLine::Command::run || line.replay.serve) {
    listen(line, application, stop);
  } else if (line.command == CommandLine::Command::create) {
    print_result(make_project(line.project_name));
  } else if (line.command == CommandLine::Command::replay) {
    run_replay(line, application, stop);
  } else {
    run_offline(line, application, stop);
  }
}

}  // namespace

int server_main(int argc, const char* const* argv, const Application& application) {
  LogFormat format = LogFormat::text;
  const auto fail = [&](std::string_view message, int code) {
    if (format == LogFormat::json) {
      Log(format).error(message);
    } else {
      std::cerr << application.name << ": " << protocol::printable(message) << '\n';
    }
    return code;
  };
  try {
    if (const auto line = parse_command_line(argc, argv, application)) {
      format = line->log_format;
      execute(*line, application);
    }
    return 0;
  } catch (const InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace orrery
