// The server's flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "persistence/options.hpp"
#include "persistence/replay.hpp"
#include "serve.hpp"
#include "simulate.hpp"
#include "simulation.hpp"
#include "token_command.hpp"

namespace orrery::server {

struct CommandLine {
  enum class Command : std::uint8_t { run, simulate, check, scenes, token, replay, verify };

  Command command = Command::run;
  OpenOptions open;
  SaveOptions save;
  ReplayOptions replay;
  std::uint64_t verify_ticks = 600;
  ServeOptions serve;
  SimulateOptions simulate;
  TokenOptions token;
};

/// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application);

}  // namespace orrery::server
