// A whole server program from a list of modules:
//
//   int main(int argc, char** argv) {
//     return orrery::server_main(argc, argv, {.name = "cubes", .modules = {{"cubes", install}}});
//   }
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace orrery {

class Module;

struct NamedModule {
  /// What a scene's `modules` list calls it.
  std::string_view name;
  void (*install)(Module&);
};

/// A scene that is built into the program, and can be run by name from any directory.
struct BuiltInScene {
  struct File {
    /// As the scene's [assets] has it, such as "models/hills.glb".
    std::string_view path;
    std::string_view bytes;
  };

  std::string_view name;
  std::string_view toml;
  /// The assets that are built in with it. Any other is relative to the working directory.
  std::span<const File> files{};
};

struct Application {
  /// Clients are told the name and the version.
  std::string_view name = "orrery-server";
  std::string_view version = "0";
  std::vector<NamedModule> modules{};
  /// The first is the default.
  std::vector<BuiltInScene> scenes{};
};

/// Runs the command that the arguments give, and returns the exit code: 0 for success, 2 for bad
/// flags or a bad scene, and 1 for any other failure. It handles SIGINT and SIGTERM.
int server_main(int argc, const char* const* argv, const Application& application);

}  // namespace orrery
