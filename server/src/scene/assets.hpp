// Reads the files of a scene's [assets], and those of its sub-scenes, into a world.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/world.hpp>

namespace orrery::server {

class SceneFile;

inline constexpr std::size_t max_assets = 4096;
/// All together.
inline constexpr std::size_t max_asset_bytes = std::size_t{4} << 30;
/// Of a public asset, because clients are sent it.
inline constexpr std::size_t max_public_name_bytes = 255;

/// One line of a scene's [assets].
struct AssetDeclaration {
  std::string name;
  std::filesystem::path path;
  bool is_public = false;
  /// Its bytes, if it is built into the program.
  std::optional<std::string_view> built_in{};
  /// "file:line:column".
  std::string place{};
};

/// In the file's order, without those of its sub-scenes. Throws InputError.
std::vector<AssetDeclaration> declared_assets(const SceneFile& scene);

struct AssetFile {
  /// The scene's name for it. For any but the first of that name, it also says which this is.
  std::string name;
  /// Empty for one that is built into the program.
  std::string path;
  std::string sha256;
  /// The files that it was read from, each with its own SHA-256.
  std::map<std::string, std::string> sources;
};

struct PublicAssetFile {
  std::string name;
  std::string sha256;
  /// Only if the world has several files of its name: the sub-scene that declares it, as "a/b".
  std::string sub_scene;
  /// The world's own, which any thread may read.
  std::shared_ptr<const std::string> bytes;
};

struct LoadedAssets {
  std::vector<AssetFile> files;
  /// Those of them that clients may fetch.
  std::vector<PublicAssetFile> public_files;
};

/// For a world that was saved: the names of its AssetFiles. The first release gave every sub-scene
/// the first asset of a name, so a later one that is not among these is left out.
using SavedAssets = std::optional<std::set<std::string>>;

/// Bytes that take the place of a file, which then need not exist.
struct AssetSubstitute {
  /// It is canonical.
  std::filesystem::path path;
  std::string bytes;
};

/// A scene has the last word over those that it includes. Sub-scenes side by side each have their
/// own. In a world `with_physics`, a .gltf file takes in its buffers. Throws InputError.
LoadedAssets load_assets(const SceneFile& scene, const SavedAssets& saved, bool with_physics,
                         World& world, const std::optional<AssetSubstitute>& substitute = {});

}  // namespace orrery::server
