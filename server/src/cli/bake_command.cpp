#include "cli/bake_command.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/protocol/printable.hpp>

#include "base/input_error.hpp"
#include "base/json.hpp"
#include "cli/output_file.hpp"

namespace orrery::server {
namespace {

/// A sound file that has no tiles.
std::string empty_bake() {
  SceneSource source;
  source.name = source.origin = "an empty level";
  source.text = "modules = ['physics', 'navigation']\n[entities.mesh]\nNavMesh = {}\n";
  Simulation simulation(source, {}, {});
  return navigation::detail::bake_meshes(simulation.world()).bytes;
}

navigation::detail::Bake bake_world(World& world, const SceneSource& source) {
  try {
    if (!navigation::detail::navigates(world)) {
      throw Error("it lacks the module \"navigation\"");
    }
    return navigation::detail::bake_meshes(world);
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: cannot bake it: {}", source.origin, error.what()));
  }
}

}  // namespace

std::string bake_to_file(const SceneSource& source, std::span<const NamedModule> modules,
                         SimulationOptions options, const std::string& output) {
  namespace fs = std::filesystem;
  const fs::path file = checked_output(output, source);
  options.asset_substitute = AssetSubstitute{file, empty_bake()};
  Simulation simulation(source, modules, options);
  const navigation::detail::Bake baked = bake_world(simulation.world(), source);
  replace_output(file, baked.bytes);

  // A scene's assets are found from its own folder.
  const fs::path from_scene = fs::proximate(file, fs::absolute(source.origin).parent_path());
  return protocol::printable(fmt::format(
      R"({}: {} tiles, {} polygons, {} bytes; name it with NavMesh = {{ baked = "meshes" }} and )"
      "[assets] meshes = {}",
      output, baked.tiles, baked.polygons, baked.bytes.size(), to_text(from_scene.string())));
}

}  // namespace orrery::server
