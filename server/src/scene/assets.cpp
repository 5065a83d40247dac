#include "scene/assets.hpp"

#include <algorithm>
#include <filesystem>

#include <orrery/server/asset.hpp>

#include "input_error.hpp"
#include "read_file.hpp"
#include "scene/scene_file.hpp"
#include "secret.hpp"

namespace orrery::server {
namespace {

class AssetLoader {
 public:
  explicit AssetLoader(World& world) : world_(&world) {}

  void load(const SceneFile& scene) {
    const Document& document = scene.document();
    if (const toml::node* section = document.root().get("assets")) {
      for (const auto& [name, node] : in_file_order(document.table(*section, "assets"))) {
        const auto path = scene.directory() / document.text(*node, "an asset's file");
        try {
          add(std::string(name->str()), path);
        } catch (const InputError& error) {
          document.fail(node->source(), error.what());
        }
      }
    }
    for (const SceneFile::Include& include : scene.includes()) {
      load(*include.file);
    }
  }

  std::vector<AssetFile> files;

 private:
  void add(const std::string& name, const std::filesystem::path& path) {
    if (std::ranges::find(files, name, &AssetFile::name) != files.end()) {
      return;
    }
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
      throw InputError(path.string() + ": cannot read the asset: " + error.message());
    }
    bytes_ += size;
    if (files.size() == max_assets || bytes_ > max_asset_bytes) {
      throw InputError("a scene may have at most " + std::to_string(max_assets) + " assets, of " +
                       std::to_string(max_asset_bytes >> 30) + " GiB in all");
    }
    std::string bytes = read_file(path.string(), "asset", max_asset_bytes);
    files.push_back({name, path.string(), sha256_hex(bytes)});
    world_->extension<detail::AssetStore>().add(name, std::move(bytes));
  }

  World* world_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

std::vector<AssetFile> load_assets(const SceneFile& scene, World& world) {
  AssetLoader loader(world);
  loader.load(scene);
  return std::move(loader.files);
}

}  // namespace orrery::server
