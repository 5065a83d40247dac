#include "scene/assets.hpp"

#include <filesystem>
#include <map>

#include <orrery/ecs/asset.hpp>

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
    /// See AssetFile::name.
    std::string label;
    std::string path;
    std::string place;
    /// The numbers of the sub-scenes that use it, unless it is the first of its name.
    std::vector<std::uint32_t> scenes{};
  };

  explicit AssetList(const SavedAssets& saved) : saved_(&saved) {}

  // It numbers the scenes as baking does.
  void add_those_of(const SceneFile& scene) {
    const std::uint32_t number = scenes_++;
    std::vector<std::string> own;
    const Document& document = scene.document();
    if (const toml::node* section = document.root().get("assets")) {
      for (const auto& [key, node] : in_file_order(document.table(*section, "assets"))) {
        const std::string name(key->str());
        const std::filesystem::path path =
            scene.directory() / document.text(*node, "an asset's file");
        if (!in_force_.contains(name)) {
          in_force_[name] = find_or_add(name, path, document.place(node->source()), number);
          own.push_back(name);
        }
      }
    }
    for (const auto& [name, index] : in_force_) {
      if (items[index].label != name) {
        items[index].scenes.push_back(number);
      }
    }
    for (const SceneFile::Include& include : scene.includes()) {
      add_those_of(*include.file);
    }
    for (const std::string& name : own) {
      in_force_.erase(name);
    }
  }

  std::vector<Item> items;

 private:
  std::size_t find_or_add(const std::string& name, const std::filesystem::path& path,
                          const std::string& place, std::uint32_t scene) {
    const auto [first, is_first] = firsts_.try_emplace(name, items.size());
    const auto [same, is_new] = by_file_.try_emplace({name, path.lexically_normal()}, items.size());
    const std::string label = is_first ? name : name + ", of sub-scene " + std::to_string(scene);
    if (is_new && !is_first && saved_->has_value() && !(*saved_)->contains(label)) {
      same->second = first->second;
    } else if (is_new) {
      measure(path, place);
      items.push_back({name, label, path.string(), place});
    }
    return same->second;
  }

  void measure(const std::filesystem::path& path, const std::string& place) {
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
  }

  const SavedAssets* saved_;
  // Each gives an index of `items`.
  std::map<std::string, std::size_t> firsts_;
  std::map<std::pair<std::string, std::string>, std::size_t> by_file_;
  /// What the scene that is being read, and those around it, declare.
  std::map<std::string, std::size_t> in_force_;
  std::uint32_t scenes_ = 0;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

std::vector<AssetFile> load_assets(const SceneFile& scene, const SavedAssets& saved, World& world) {
  AssetList list(saved);
  list.add_those_of(scene);
  std::vector<AssetFile> files;
  for (const AssetList::Item& item : list.items) {
    try {
      std::string bytes = read_file(item.path, "asset", max_asset_bytes);
      files.push_back({item.label, item.path, sha256_hex(bytes)});
      world.extension<detail::AssetStore>().add(item.name, std::move(bytes), item.scenes);
    } catch (const InputError& error) {
      fail_at(item.place, error.what());
    }
  }
  return files;
}

}  // namespace orrery::server
