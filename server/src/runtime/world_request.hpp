// What an admin asks of a new world, and the settings that follow from it.
#pragma once

#include <string>
#include <string_view>

#include "runtime/serve.hpp"

namespace orrery::server {

/// It is safe in a path, a URL and a label.
bool is_world_name(std::string_view name);

/// The server's settings, for opening the added world of this name again.
RunOptions options_for(const std::string& name, const RunOptions& server);

/// Makes what the first world was saved with the default for new ones, as it was before a restart.
void adopt_defaults(const Setup& first, RunOptions& server);

struct WorldRequest {
  /// Takes the body of POST /api/worlds. Throws Error.
  WorldRequest(std::string_view body, const RunOptions& server);

  std::string name;
  RunOptions options;
};

}  // namespace orrery::server
