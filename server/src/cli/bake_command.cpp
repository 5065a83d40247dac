#include "cli/bake_command.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/protocol/printable.hpp>

#include "base/input_error.hpp"
#include "base/json.hpp"
#include "persistence/disk.hpp"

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

/// So that a mistake is found before a long bake, and no device or scene is replaced.
void check_bake_output(const std::filesystem::path& file, const SceneSource& source) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("--output {}: {}", file.string(), why));
  };
  if (!file.has_filename() || (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored))) {
    refuse("it must be an ordinary file");
  }
  if (!fs::is_directory(file.parent_path(), ignored)) {
    refuse("its folder does not exist");
  }
  if (fs::equivalent(file, source.path, ignored)) {
    refuse("that is the scene itself");
  }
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
  const fs::path file = fs::weakly_canonical(fs::absolute(output));
  check_bake_output(file, source);
  options.asset_substitute = AssetSubstitute{file, empty_bake()};
  Simulation simulation(source, modules, options);
  const navigation::detail::Bake baked = bake_world(simulation.world(), source);

  const std::unique_ptr<Disk> folder = look_at_directory(file.parent_path().string());
  put_in_place(*folder, file.filename().string(), baked.bytes);
  folder->sync();

  // A scene's assets are found from its own folder.
  const fs::path from_scene = fs::proximate(file, fs::absolute(source.origin).parent_path());
  return protocol::printable(fmt::format(
      R"({}: {} tiles, {} polygons, {} bytes; name it with NavMesh = {{ baked = "meshes" }} and )"
      "[assets] meshes = {}",
      output, baked.tiles, baked.polygons, baked.bytes.size(), to_text(from_scene.string())));
}

}  // namespace orrery::server
