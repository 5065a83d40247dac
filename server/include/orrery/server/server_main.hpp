// A whole server program from a list of modules:
//
//   int main(int argc, char** argv) {
//     return orrery::server_main(argc, argv, {.name = "cubes", .modules = {{"cubes", install}}});
//   }
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/binding.hpp>

namespace orrery {

class Module;

/// A module that scenes can ask for.
struct NamedModule {
  /// The name that a scene's `modules` list uses.
  std::string_view name;
  /// The function that adds the module's components and systems.
  void (*install)(Module&);
};

/// A scene that is built into the program, and can be run by name from any directory.
struct BuiltInScene {
  /// An asset that is built into the program with its scene.
  struct File {
    /// The path as the scene's `[assets]` table has it, such as "models/hills.glb".
    std::string_view path;
    /// The file's contents, which must stay valid while the server runs.
    std::string_view bytes;
  };

  /// The name that the command line gives in place of a path.
  std::string_view name;
  /// The text of the scene file, which must stay valid while the server runs.
  std::string_view toml;
  /// The assets that are built in with the scene. Any other asset's path is relative to the working
  /// directory.
  std::span<const File> files{};

  ORRERY_DETAIL_BOUND_MEMBERS(name, toml)
};

/// Everything that makes a server program your game's, for server_main() and TestWorld.
struct Application {
  /// The game's name, which clients are told.
  std::string_view name = "orrery-server";
  /// The game's version, which clients are told.
  std::string_view version = "0";
  /// The game's modules. A scene chooses among these and the built-in ones.
  std::vector<NamedModule> modules{};
  /// The scenes that are built into the program. The first is the default.
  std::vector<BuiltInScene> scenes{};
};

/// Runs the command that the arguments give, and returns the exit code: 0 for success, 2 for bad
/// flags or a bad scene, and 1 for any other failure. It handles SIGINT and SIGTERM.
int server_main(int argc, const char* const* argv, const Application& application);

}  // namespace orrery

ORRERY_DETAIL_BINDING(orrery::BuiltInScene, 2);
