#include "scene/assets.hpp"

#include <array>
#include <map>
#include <tuple>

#include <orrery/ecs/asset.hpp>

#include "base/case_folding.hpp"
#include "base/input_error.hpp"
#include "base/read_file.hpp"
#include "base/secret.hpp"
#include "scene/gltf_buffers.hpp"
#include "scene/scene_file.hpp"

namespace orrery::server {
namespace {

AssetDeclaration read_declaration(const SceneFile& scene, std::string name,
                                  const toml::node& node) {
  using std::string_view_literals::operator""sv;
  const Document& document = scene.document();
  const toml::node* file = &node;
  bool is_public = false;
  if (const toml::table* table = node.as_table()) {
    document.allow_only(*table, "asset key", std::array{"file"sv, "public"sv});
    file = &document.required(*table, "an asset", "file");
    const toml::node* flag = table->get("public");
    is_public = flag != nullptr && document.boolean(*flag, "public");
  }
  if (is_public && (name.empty() || name.size() > max_public_name_bytes)) {
    document.fail(node.source(), "a public asset's name must have 1 to " +
                                     std::to_string(max_public_name_bytes) + " bytes");
  }
  AssetDeclaration asset{.name = std::move(name),
                         .path = scene.directory() / document.text(*file, "an asset's file"),
                         .is_public = is_public,
                         .place = document.place(node.source())};
  for (const BuiltInScene::File& own : scene.built_in_files()) {
    if (std::filesystem::path(own.path).lexically_normal() == asset.path.lexically_normal()) {
      asset.built_in = own.bytes;
    }
  }
  return asset;
}

// It fills in the file's hashes.
std::string read_asset(const AssetDeclaration& asset, bool with_physics, AssetFile& file) {
  std::string bytes = asset.built_in ? std::string(*asset.built_in)
                                     : read_file(file.path, "asset", max_asset_bytes);
  file.sha256 = sha256_hex(bytes);
  if (asset.built_in) {
    return bytes;
  }
  file.sources[file.path] = file.sha256;
  if (with_physics && fold_case(asset.path.extension().string()) == ".gltf") {
    bytes = with_buffers_inside(std::move(bytes), asset.path, file.sources);
    file.sha256 = sha256_hex(bytes);
  }
  return bytes;
}

// Finds and measures every asset before any is read, so that too many are refused at once.
class AssetList {
 public:
  struct Item {
    AssetDeclaration asset;
    /// See AssetFile::name.
    std::string label;
    std::string sub_scene;
    /// The numbers of the sub-scenes that use it, unless it is the first of its name.
    std::vector<std::uint32_t> scenes{};
  };

  AssetList(const SavedAssets& saved, const AssetSubstitute* substitute)
      : saved_(&saved), substitute_(substitute) {}

  // It numbers the scenes as baking does.
  void add_those_of(const SceneFile& scene, const std::string& sub_scene) {
    const std::uint32_t number = scenes_++;
    std::vector<std::string> own;
    for (AssetDeclaration& asset : declared_assets(scene)) {
      if (std::error_code error;
          substitute_ != nullptr &&
          std::filesystem::weakly_canonical(std::filesystem::absolute(asset.path, error), error) ==
              substitute_->path) {
        asset.built_in = substitute_->bytes;
      }
      if (!in_force_.contains(asset.name)) {
        in_force_[asset.name] = find_or_add(asset, number, sub_scene);
        own.push_back(asset.name);
      }
    }
    for (const auto& [name, index] : in_force_) {
      if (items[index].label != name) {
        items[index].scenes.push_back(number);
      }
    }
    for (const SceneFile::Include& include : scene.includes()) {
      add_those_of(*include.file,
                   (sub_scene.empty() ? "" : sub_scene + "/") + std::string(include.name->str()));
    }
    for (const std::string& name : own) {
      in_force_.erase(name);
    }
  }

  std::vector<Item> items;

 private:
  std::size_t find_or_add(const AssetDeclaration& asset, std::uint32_t scene,
                          const std::string& sub_scene) {
    const std::string& name = asset.name;
    const auto [first, is_first] = firsts_.try_emplace(name, items.size());
    const FileKey file{name, asset.path.lexically_normal(),
                       asset.built_in ? asset.built_in->data() : nullptr};
    if (const auto same = by_file_.find(file); same != by_file_.end()) {
      items[same->second].asset.is_public |= asset.is_public;
      return same->second;
    }
    const std::string label = is_first ? name : name + ", of sub-scene " + std::to_string(scene);
    if (!is_first && saved_->has_value() && !(*saved_)->contains(label)) {
      return first->second;
    }
    measure(asset);
    by_file_[file] = items.size();
    items.push_back({asset, label, sub_scene});
    return items.size() - 1;
  }

  void measure(const AssetDeclaration& asset) {
    const std::string& place = asset.place;
    std::error_code error;
    const std::uintmax_t size =
        asset.built_in ? asset.built_in->size() : std::filesystem::file_size(asset.path, error);
    if (error) {
      fail_at(place, asset.path.string() + ": cannot read the asset: " + error.message());
    }
    bytes_ += size;
    if (items.size() == max_assets || bytes_ > max_asset_bytes) {
      fail_at(place, "a scene may have at most " + std::to_string(max_assets) + " assets, of " +
                         std::to_string(max_asset_bytes >> 30) + " GiB in all");
    }
  }

  /// The name, the path, and the bytes of one that is built in.
  using FileKey = std::tuple<std::string, std::string, const void*>;

  const SavedAssets* saved_;
  const AssetSubstitute* substitute_;
  // Each gives an index of `items`.
  std::map<std::string, std::size_t> firsts_;
  std::map<FileKey, std::size_t> by_file_;
  /// What the scene that is being read, and those around it, declare.
  std::map<std::string, std::size_t> in_force_;
  std::uint32_t scenes_ = 0;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

std::vector<AssetDeclaration> declared_assets(const SceneFile& scene) {
  std::vector<AssetDeclaration> assets;
  const Document& document = scene.document();
  if (const toml::node* section = document.root().get("assets")) {
    for (const auto& [key, node] : in_file_order(document.table(*section, "assets"))) {
      assets.push_back(read_declaration(scene, std::string(key->str()), *node));
    }
  }
  return assets;
}

LoadedAssets load_assets(const SceneFile& scene, const SavedAssets& saved, bool with_physics,
                         World& world, const std::optional<AssetSubstitute>& substitute) {
  AssetList list(saved, substitute ? &*substitute : nullptr);
  list.add_those_of(scene, "");
  std::map<std::string, std::size_t> files_named;
  for (const AssetList::Item& item : list.items) {
    ++files_named[item.asset.name];
  }
  LoadedAssets loaded;
  for (const AssetList::Item& item : list.items) {
    const AssetDeclaration& asset = item.asset;
    try {
      AssetFile file{item.label, asset.built_in ? "" : asset.path.string(), {}, {}};
      const auto bytes = world.extension<detail::AssetStore>().add(
          asset.name, read_asset(asset, with_physics, file), item.scenes);
      loaded.files.push_back(file);
      if (asset.is_public) {
        loaded.public_files.push_back(
            {asset.name, file.sha256, files_named[asset.name] > 1 ? item.sub_scene : "", bytes});
      }
    } catch (const InputError& error) {
      fail_at(asset.place, error.what());
    }
  }
  return loaded;
}

}  // namespace orrery::server
