// A scene's text, and where it came from.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <orrery/server/server_main.hpp>

namespace orrery::server {

inline constexpr std::size_t max_scene_bytes = std::size_t{16} << 20;

struct CachedScene;
using SceneCache = std::vector<CachedScene>;

struct SceneSource {
  /// What clients and logs call the scene. It has no directories in it.
  std::string name;
  /// What error messages call it.
  std::string origin;
  std::string text;
  /// The file's canonical path. It is empty for a built-in scene.
  std::string path{};
  /// If there is one, sub-scenes at any depth are looked for here first, and are put here.
  std::shared_ptr<SceneCache> cache{};
};

struct CachedScene {
  /// The path or the name of the scene that includes it, and what that calls it.
  std::string outer;
  std::string name;
  SceneSource source;
};

/// Reads the file of that name if there is one, and otherwise takes the built-in scene. An empty
/// name means the default scene. Throws InputError.
SceneSource find_scene(const std::string& name, std::span<const BuiltInScene> built_in);

/// The same for a sub-scene, whose file is relative to that of the scene that includes it.
SceneSource find_sub_scene(const std::string& name, const SceneSource& outer,
                           std::span<const BuiltInScene> built_in);

/// There are none for a scene that was read from a file.
std::span<const BuiltInScene::File> files_built_in_with(const SceneSource& source,
                                                        std::span<const BuiltInScene> built_in);

}  // namespace orrery::server
