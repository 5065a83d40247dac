#include <orrery/server/asset.hpp>
#include <orrery/server/sub_scene.hpp>

namespace orrery::detail {
namespace {

// Systems call it side by side, and it reads only what changes between ticks.
template <class T>
const T* component_at(const Storage& storage, Location where) {
  const ComponentId id = storage.registry().find(component_type<T>);
  return where.chunk != nullptr ? reinterpret_cast<const T*>(where.find(id)) : nullptr;
}

}  // namespace

const void* ParsedAsset::value_for(const World& world, Chunk* chunk) const {
  const Storage& storage = world.storage();
  const auto* member = by_scene.empty() ? nullptr : component_at<InSubScene>(storage, {chunk, 0});
  const auto* scene =
      member != nullptr ? component_at<SubScene>(storage, storage.entities().locate(member->scene))
                        : nullptr;
  const auto own = scene != nullptr ? by_scene.find(scene->number) : by_scene.end();
  return own != by_scene.end() ? own->second : values.front().get();
}

void AssetStore::add(const std::string& name, std::string bytes,
                     std::vector<std::uint32_t> scenes) {
  files_[name].push_back(std::make_shared<const File>(File{std::move(bytes), std::move(scenes)}));
}

const ParsedAsset& AssetStore::get(const void* type, std::string_view name, Parse parse) {
  if (const auto found = parsed_.find(type); found != parsed_.end()) {
    return *found->second;
  }
  const std::string needs = "needs the asset '" + std::string(name) + "'";
  const auto files = files_.find(name);
  if (files == files_.end()) {
    throw Error(needs + ": name its file in the scene's [assets]");
  }
  const auto parsed = std::make_shared<ParsedAsset>();
  for (const std::shared_ptr<const File>& file : files->second) {
    try {
      parsed->values.push_back(parse(std::as_bytes(std::span(file->bytes))));
    } catch (const Error& error) {
      throw Error(needs + ", whose file will not do: " + error.what());
    }
    for (const std::uint32_t scene : file->scenes) {
      parsed->by_scene[scene] = parsed->values.back().get();
    }
  }
  parsed_[type] = parsed;
  return *parsed;
}

void AssetStore::copy_into(World& clone) const {
  auto& copy = clone.extension<AssetStore>();
  copy.files_ = files_;
  copy.parsed_ = parsed_;
}

}  // namespace orrery::detail
