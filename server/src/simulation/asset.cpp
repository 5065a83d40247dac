#include <orrery/server/asset.hpp>

namespace orrery::detail {

void AssetStore::add(std::string name, std::string bytes) {
  files_[std::move(name)] = std::make_shared<const std::string>(std::move(bytes));
}

const void* AssetStore::get(const void* type, std::string_view name, Parse parse) {
  if (const auto found = parsed_.find(type); found != parsed_.end()) {
    return found->second.get();
  }
  const std::string needs = "needs the asset '" + std::string(name) + "'";
  const auto file = files_.find(name);
  if (file == files_.end()) {
    throw Error(needs + ": name its file in the scene's [assets]");
  }
  try {
    return parsed_.emplace(type, parse(std::as_bytes(std::span(*file->second))))
        .first->second.get();
  } catch (const Error& error) {
    throw Error(needs + ", whose file will not do: " + error.what());
  }
}

void AssetStore::copy_into(World& clone) const {
  auto& copy = clone.extension<AssetStore>();
  copy.files_ = files_;
  copy.parsed_ = parsed_;
}

}  // namespace orrery::detail
