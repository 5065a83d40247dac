#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/sub_scene.hpp>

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

/// The files of one name. Systems look up what was made of them side by side, with no lock.
class AssetStore::Entry {
 public:
  struct File {
    std::string bytes;
    std::vector<std::uint32_t> scenes;
  };

  struct Made {
    const AssetKind* kind;
    const Made* earlier;
    ParsedAsset parsed{};
    /// It is kept too, so that a file is never parsed twice.
    std::optional<std::string> refusal{};
  };

  const Made& made_by(const AssetKind& kind) {
    if (const Made* made = find(kind)) {
      return *made;
    }
    const std::scoped_lock lock(mutex_);
    if (const Made* made = find(kind)) {
      return *made;
    }
    latest_ = &made_.emplace_back(parse(kind));
    return made_.back();
  }

  std::deque<File> files;

 private:
  [[nodiscard]] const Made* find(const AssetKind& kind) const {
    const Made* made = latest_;
    while (made != nullptr && made->kind != &kind) {
      made = made->earlier;
    }
    return made;
  }

  [[nodiscard]] Made parse(const AssetKind& kind) const {
    Made made{&kind, latest_};
    try {
      for (const File& file : files) {
        made.parsed.values.push_back(kind.parse(std::as_bytes(std::span(file.bytes))));
        for (const std::uint32_t scene : file.scenes) {
          made.parsed.by_scene[scene] = made.parsed.values.back().get();
        }
      }
    } catch (const Error& error) {
      made.refusal = error.what();
    }
    return made;
  }

  std::mutex mutex_;
  std::deque<Made> made_;
  std::atomic<const Made*> latest_{nullptr};
};

std::shared_ptr<const std::string> AssetStore::add(const std::string& name, std::string bytes,
                                                   std::vector<std::uint32_t> scenes) {
  std::shared_ptr<Entry>& entry = entries_[name];
  entry = entry ? entry : std::make_shared<Entry>();
  entry->files.push_back({std::move(bytes), std::move(scenes)});
  return {entry, &entry->files.back().bytes};
}

void AssetStore::copy_into(World& clone) const {
  clone.extension<AssetStore>().entries_ = entries_;
}

std::vector<std::string_view> AssetStore::names() const {
  std::vector<std::string_view> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) {
    all.emplace_back(name);
  }
  return all;
}

const ParsedAsset& AssetStore::get(const AssetKind& kind, std::string_view name) const {
  const auto needs = [&] { return "needs the asset '" + std::string(name) + "'"; };
  const auto found = entries_.find(name);
  if (found == entries_.end() && name.empty()) {
    throw Error("an AssetName is empty: give it a name, or look it up with `find`");
  }
  if (found == entries_.end()) {
    throw Error(needs() + ": name its file in the scene's [assets]");
  }
  const Entry::Made& made = found->second->made_by(kind);
  if (made.refusal) {
    throw Error(needs() + ", whose file will not do: " + *made.refusal);
  }
  return made.parsed;
}

}  // namespace orrery::detail

void orrery::add_asset(World& world, const std::string& name, std::string bytes) {
  auto& store = world.extension<detail::AssetStore>();
  if (store.has(name)) {
    throw Error("the world has an asset named '" + name + "' already");
  }
  store.add(name, std::move(bytes));
}
