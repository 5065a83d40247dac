// Reads the files of a scene's [assets], and those of its sub-scenes, into a world.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <orrery/ecs/world.hpp>

namespace orrery::server {

class SceneFile;

inline constexpr std::size_t max_assets = 4096;
/// All together.
inline constexpr std::size_t max_asset_bytes = std::size_t{4} << 30;

struct AssetFile {
  std::string name;
  std::string path;
  std::string sha256;
};

/// A scene has the last word over those that it includes. Throws InputError.
std::vector<AssetFile> load_assets(const SceneFile& scene, World& world);

}  // namespace orrery::server
