// The server's flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/log.hpp"
#include "cli/determinism_check.hpp"
#include "cli/replay.hpp"
#include "cli/schema_command.hpp"
#include "cli/simulate.hpp"
#include "cli/token_command.hpp"
#include "persistence/options.hpp"
#include "runtime/serve.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

struct CommandLine : RunOptions {
  enum class Command : std::uint8_t {
    run,
    simulate,
    check,
    scenes,
    token,
    replay,
    verify,
    bake,
    schema,
    create
  };

  Command command = Command::run;
  LogFormat log_format = LogFormat::text;
  ReplayOptions replay;
  VerifyOptions verify;
  SimulateOptions simulate;
  TokenOptions token;
  SchemaOptions schema;
  std::string bake_output;
  std::string project_name;
};

/// Returns nothing if it has printed the help, the version or the settings. Throws InputError.
std::optional<CommandLine> parse_command_line(int argc, const char* const* argv,
                                              const Application& application);

}  // namespace orrery::server
