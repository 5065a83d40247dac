// A world's assets, and what classes have made of them. Clones share both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/archetype.hpp>
#include <orrery/ecs/detail/extension.hpp>

namespace orrery::detail {

/// Its address stands for the class.
struct AssetKind {
  std::shared_ptr<const void> (*parse)(std::span<const std::byte>);
};

template <class T>
inline constexpr AssetKind asset_kind{
    [](std::span<const std::byte> bytes) -> std::shared_ptr<const void> {
      return std::make_shared<const T>(bytes);
    }};

/// What one class has made of each of the files of one name.
struct ParsedAsset {
  /// For the rows of a chunk, which may be null.
  [[nodiscard]] const void* value_for(const World& world, Chunk* chunk) const;

  std::vector<std::shared_ptr<const void>> values;
  /// By the number of a sub-scene that does not use the first.
  std::map<std::uint32_t, const void*> by_scene;
};

class AssetStore final : public Extension {
 public:
  explicit AssetStore(World& /*world*/) {}

  /// The first of a name is for all but the sub-scenes, by number, that later ones are added for.
  /// All the files of a name must be added before it is used. The result may outlive the world.
  std::shared_ptr<const std::string> add(const std::string& name, std::string bytes,
                                         std::vector<std::uint32_t> scenes = {});
  void copy_into(World& clone) const override;

  // Any thread.
  [[nodiscard]] bool has(std::string_view name) const { return entries_.contains(name); }
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// Parses it the first time. Throws Error if it is missing or is refused.
  [[nodiscard]] const ParsedAsset& get(const AssetKind& kind, std::string_view name) const;

 private:
  class Entry;

  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;
};

}  // namespace orrery::detail
