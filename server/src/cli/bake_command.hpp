// The `bake` command: a scene's navigation meshes as a file, which saves baking them at each start.
#pragma once

#include <span>
#include <string>

#include "simulation/simulation.hpp"

namespace orrery::server {

/// Returns the line to print. The scene may name `output` as an asset, which is then not read.
/// Throws InputError for a scene that cannot be baked, and leaves the file alone if it throws.
std::string bake_to_file(const SceneSource& source, std::span<const NamedModule> modules,
                         SimulationOptions options, const std::string& output);

}  // namespace orrery::server
