#include "scene/assets.hpp"

#include <algorithm>
#include <filesystem>

#include <orrery/server/asset.hpp>

#include "base/input_error.hpp"
#include "base/read_file.hpp"
#include "base/secret.hpp"
#include "scene/scene_file.hpp"

namespace orrery::server {
namespace {

// Finds and measures every asset before any is read, so that too many are refused at once.
class AssetList {
 public:
  struct Item {
    std::string name;
    std::string path;
    std::string place;
  };

  void add_those_of(const SceneFile& scene) {
    const Document& document = scene.document();
    if (const toml::node* section = document.root().get("assets")) {
      for (const auto& [name, node] : in_file_order(document.table(*section, "assets"))) {
        add(std::string(name->str()), scene.directory() / document.text(*node, "an asset's file"),
            document.place(node->source()));
      }
    }
    for (const SceneFile::Include& include : scene.includes()) {
      add_those_of(*include.file);
    }
  }

  std::vector<Item> items;

 private:
  void add(const std::string& name, const std::filesystem::path& path, const std::string& place) {
    if (std::ranges::find(items, name, &Item::name) != items.end()) {
      return;
    }
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
      fail_at(place, path.string() + ": cannot read the asset: " + error.message());
    }
    bytes_ += size;
    if (items.size() == max_assets || bytes_ > max_asset_bytes) {
      fail_at(place, "a scene may have at most " + std::to_string(max_assets) + " assets, of " +
                         std::to_string(max_asset_bytes >> 30) + " GiB in all");
    }
    items.push_back({name, path.string(), place});
  }

  std::uintmax_t bytes_ = 0;
};

}  // namespace

std::vector<AssetFile> load_assets(const SceneFile& scene, World& world) {
  AssetList list;
  list.add_those_of(scene);
  std::vector<AssetFile> files;
  for (const AssetList::Item& item : list.items) {
    try {
      std::string bytes = read_file(item.path, "asset", max_asset_bytes);
      files.push_back({item.name, item.path, sha256_hex(bytes)});
      world.extension<detail::AssetStore>().add(item.name, std::move(bytes));
    } catch (const InputError& error) {
      fail_at(item.place, error.what());
    }
  }
  return files;
}

}  // namespace orrery::server
