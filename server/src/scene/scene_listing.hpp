// The built-in scenes and their parameters, as text for a person.
#pragma once

#include <span>
#include <string>

#include <orrery/server/server_main.hpp>

namespace orrery::server {

/// A scene's description is the comment on its first line.
std::string list_scenes(std::span<const BuiltInScene> scenes);

}  // namespace orrery::server
