// What an admin asks of a new world, and the settings that follow from it.
#pragma once

#include <string>
#include <string_view>

#include "runtime/serve.hpp"

namespace orrery::server {

/// The server's settings, for opening the added world of this name again.
RunOptions options_for(const std::string& name, const RunOptions& server);

/// Makes what the first world was saved with the default for new ones, as it was before a restart.
void adopt_defaults(const Setup& first, RunOptions& server);

/// Throws InputError for a queue whose scene is missing, or whose matches could not be filled.
void check_queues(const Application& application, const RunOptions& options);

struct WorldRequest {
  /// Takes the body of POST /api/worlds. Throws Error.
  WorldRequest(std::string_view body, const RunOptions& server);
  /// The same for a body with no name in it.
  WorldRequest(std::string own_name, std::string_view body, const RunOptions& server);
  WorldRequest(std::string own_name, const QueueRule& queue, const RunOptions& server);

  std::string name;
  RunOptions options;
};

}  // namespace orrery::server
