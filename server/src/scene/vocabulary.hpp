// What an entity's table may hold: the world's components, and the structs that bakers take.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/baker.hpp>
#include <orrery/ecs/detail/asset_store.hpp>
#include <orrery/ecs/detail/entity_check.hpp>
#include <orrery/ecs/detail/module_contents.hpp>
#include <orrery/ecs/detail/registry.hpp>

namespace orrery {
class Module;
}

namespace orrery::server {

/// The components and bakers that every scene has.
void install_scene_basics(Module& module);

class Vocabulary {
 public:
  struct Word {
    const ComponentType* type;
    /// Null for a component.
    const detail::BakerDefinition* baker;
    /// The world or the server keeps it, so a scene cannot write it.
    bool reserved;
  };

  /// Throws Error if a baker's name is taken. The arguments must outlive it.
  Vocabulary(const detail::Registry& registry, const detail::ModuleContents& module,
             const detail::AssetStore& assets);

  /// Null if there is no such word.
  [[nodiscard]] const Word* find(std::string_view name) const;
  /// With the keys that are neither components nor bakers.
  [[nodiscard]] std::span<const std::string_view> names() const { return names_; }
  [[nodiscard]] const detail::Registry& registry() const { return *registry_; }
  [[nodiscard]] const detail::AssetStore& assets() const { return *assets_; }
  [[nodiscard]] std::span<const detail::EntityCheck* const> checks() const { return checks_; }

 private:
  const detail::Registry* registry_;
  const detail::AssetStore* assets_;
  std::vector<const detail::EntityCheck*> checks_;
  std::map<std::string_view, Word> words_;
  std::vector<std::string_view> names_{"prefab", "children", "disabled"};
};

}  // namespace orrery::server
