// What an admin asks of a new world, and the settings that follow from it.
#pragma once

#include <string>
#include <string_view>

#include "runtime/serve.hpp"

namespace orrery::server {

inline constexpr std::string_view worlds_folder = "worlds";

/// It is safe in a path, a URL and a label.
bool is_world_name(std::string_view name);

/// The server's settings, for the world of this name, whose scene is yet to be chosen.
RunOptions options_for(const std::string& name, const RunOptions& server);

struct WorldRequest {
  /// Takes the body of POST /api/worlds. Throws Error.
  WorldRequest(std::string_view body, const RunOptions& server);

  std::string name;
  RunOptions options;
};

}  // namespace orrery::server
