#include "scene/source.hpp"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/input_error.hpp"
#include "base/read_file.hpp"

namespace orrery::server {
namespace {

SceneSource from_file(const std::filesystem::path& path) {
  std::error_code unresolved;
  const std::filesystem::path canonical = std::filesystem::canonical(path, unresolved);
  return {path.stem().string(), path.string(), read_file(path.string(), "scene", max_scene_bytes),
          unresolved ? path.string() : canonical.string()};
}

// `sought` is what the error calls it.
SceneSource from_built_in(const std::string& name, const std::string& sought,
                          std::span<const BuiltInScene> built_in) {
  std::string names;
  for (const BuiltInScene& scene : built_in) {
    const std::string own(scene.name);
    if (own == name) {
      return {own, own + ".toml", std::string(scene.toml)};
    }
    names += (names.empty() ? "" : ", ") + own;
  }
  throw InputError("'" + sought + "' is neither a scene file nor a built-in scene" +
                   (names.empty() ? "" : " (" + names + ")"));
}

SceneSource read_sub_scene(const std::string& name, const SceneSource& outer,
                           std::span<const BuiltInScene> built_in) {
  if (outer.path.empty()) {
    // So that scene files still include each other once they are built in.
    const bool is_file = name.ends_with(".toml");
    return from_built_in(is_file ? std::filesystem::path(name).stem().string() : name, name,
                         built_in);
  }
  const std::filesystem::path path = std::filesystem::path(outer.origin).parent_path() / name;
  // A pipe or a device could keep the reader waiting for ever.
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && name.find('\0') == std::string::npos
             ? from_file(path)
             : from_built_in(name, path.string(), built_in);
}

}  // namespace

SceneSource find_scene(const std::string& name, std::span<const BuiltInScene> built_in) {
  if (name.empty() && built_in.empty()) {
    throw InputError("this program has no built-in scene: name a scene file");
  }
  std::error_code ignored;
  const auto status = std::filesystem::status(name, ignored);
  if (std::filesystem::exists(status) && !std::filesystem::is_directory(status)) {
    return from_file(name);
  }
  return from_built_in(name.empty() ? std::string(built_in.front().name) : name, name, built_in);
}

SceneSource find_sub_scene(const std::string& name, const SceneSource& outer,
                           std::span<const BuiltInScene> built_in) {
  if (!outer.cache) {
    return read_sub_scene(name, outer, built_in);
  }
  SceneCache& cache = *outer.cache;
  const std::string& key = outer.path.empty() ? outer.name : outer.path;
  const auto found = std::ranges::find_if(
      cache, [&](const CachedScene& own) { return own.outer == key && own.name == name; });
  SceneSource source =
      found != cache.end()
          ? found->source
          : cache.emplace_back(CachedScene{key, name, read_sub_scene(name, outer, built_in)})
                .source;
  source.cache = outer.cache;
  return source;
}

std::span<const BuiltInScene::File> files_built_in_with(const SceneSource& source,
                                                        std::span<const BuiltInScene> built_in) {
  const auto found = std::ranges::find(built_in, source.name, &BuiltInScene::name);
  return source.path.empty() && found != built_in.end() ? found->files
                                                        : std::span<const BuiltInScene::File>();
}

}  // namespace orrery::server
