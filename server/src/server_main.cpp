#include <iostream>

#include <orrery/protocol/printable.hpp>
#include <orrery/server/server_main.hpp>

#include "command_line.hpp"
#include "input_error.hpp"
#include "process.hpp"
#include "scene/listing.hpp"

namespace orrery {
namespace {

using namespace server;

void print_result(const std::string& line) {
  if (!(std::cout << line << '\n' << std::flush)) {
    throw std::runtime_error("cannot write to standard output");
  }
}

void execute(const CommandLine& line, const Application& application) {
  if (line.command == CommandLine::Command::scenes) {
    print_result(list_scenes(application.scenes));
    return;
  }
  if (line.command == CommandLine::Command::token) {
    print_result(make_token(line.token, line.serve.gate.secret));
    return;
  }
  const std::atomic<bool>& stop = catch_stop_signals();
  const SceneSource source = find_scene(line.scene, application.scenes);
  Simulation simulation(source, application.modules, line.simulation);
  switch (line.command) {
    case CommandLine::Command::run:
      allow_many_connections();
      serve(simulation, application, line.serve, stop);
      break;
    case CommandLine::Command::simulate:
      print_result(simulate(simulation, line.simulate, stop));
      break;
    default:
      print_result(protocol::printable(source.origin) + ": ok, " +
                   std::to_string(simulation.world().size()) + " entities");
      break;
  }
}

}  // namespace

int server_main(int argc, const char* const* argv, const Application& application) {
  const auto fail = [&](std::string_view message, int code) {
    std::cerr << application.name << ": " << protocol::printable(message) << '\n';
    return code;
  };
  try {
    if (const auto line = parse_command_line(argc, argv, application)) {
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
