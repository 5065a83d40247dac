#include "scene/source.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "input_error.hpp"

namespace orrery::server {
namespace {

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65536> buffer{};
  while (file && text.size() <= max_scene_bytes) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > max_scene_bytes) {
    throw InputError(path + ": a scene file may have at most " +
                     std::to_string(max_scene_bytes >> 20) + " MiB");
  }
  if (!file.eof()) {
    throw InputError(path + ": cannot read the scene: " + std::generic_category().message(errno));
  }
  return text;
}

}  // namespace

SceneSource find_scene(const std::string& name, std::span<const BuiltInScene> built_in) {
  std::error_code ignored;
  const auto status = std::filesystem::status(name, ignored);
  if (std::filesystem::exists(status) && !std::filesystem::is_directory(status)) {
    return {std::filesystem::path(name).stem().string(), name, read_file(name)};
  }
  std::string names;
  for (const BuiltInScene& scene : built_in) {
    const std::string own(scene.name);
    if (name.empty() || own == name) {
      return {own, own + ".toml", std::string(scene.toml)};
    }
    names += (names.empty() ? "" : ", ") + own;
  }
  if (name.empty()) {
    throw InputError("this program has no built-in scene: name a scene file");
  }
  throw InputError("'" + name + "' is neither a scene file nor a built-in scene" +
                   (names.empty() ? "" : " (" + names + ")"));
}

}  // namespace orrery::server
