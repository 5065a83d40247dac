// The server's flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "serve.hpp"
#include "simulate.hpp"
#include "simulation.hpp"
#include "token_command.hpp"

namespace orrery::server {

struct CommandLine {
  enum class Command : std::uint8_t { run, simulate, check, scenes, token };

  Command command = Command::run;
  /// Empty for the default scene.
  std::string scene;
  SimulationOptions simulation;
  ServeOptions serve;
  SimulateOptions simulate;
  TokenOptions token;
};

/// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application);

}  // namespace orrery::server
