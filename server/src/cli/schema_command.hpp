// The `schema` command: a game's components, inputs, commands and events as types of a client's
// language, so that the client's compiler finds a misspelt field.
#pragma once

#include <string>

#include <orrery/server/server_main.hpp>

#include "simulation/simulation.hpp"

namespace orrery::server {

struct SchemaOptions {
  /// "cpp", "csharp", "typescript" or "python".
  std::string language;
  /// The namespace, or empty for the default.
  std::string scope;
  /// Empty for standard output.
  std::string output;
};

/// Returns what to print: the code, or a line about the file. Throws InputError, and leaves the
/// file alone if it throws or if the file has that code already.
std::string write_schema(const Application& application, const SceneSource& source,
                         const SimulationOptions& simulation_options, const SchemaOptions& options);

}  // namespace orrery::server
