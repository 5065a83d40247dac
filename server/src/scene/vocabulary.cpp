#include "scene/vocabulary.hpp"

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/sub_scene.hpp>

#include "scene/blueprint.hpp"

namespace orrery::server {
namespace {

/// Degrees about each axis: z first, then x, then y.
struct Euler : Vec3 {};
ORRERY_STRUCT(Euler, field(x), field(y), field(z));

Rotation bake_euler(const Euler& degrees) {
  const auto about = [](const Vec3& axis, float angle) {
    return axis_angle(axis, wrap_angle(to_radians(angle)));
  };
  return {about(up, degrees.y) * about({1, 0, 0}, degrees.x) * about({0, 0, 1}, degrees.z)};
}

bool is_reserved(const ComponentType* type) {
  return type == &component_type<Child> || type == &component_type<Destroyed> ||
         type == &component_type<SubScene> || type == &component_type<InSubScene> ||
         type == &component_type<SceneImport>;
}

}  // namespace

void install_scene_basics(Module& module) {
  module.components<Appearance, SubScene, RequestLoad, InSubScene, SceneImport>();
  module.baker<bake_euler>();
}

Vocabulary::Vocabulary(const detail::Registry& registry, const detail::ModuleContents& module,
                       const detail::AssetStore& assets)
    : registry_(&registry), assets_(&assets), checks_(module.attached<detail::EntityCheck>()) {
  for (const ComponentType* type : registry.types()) {
    words_.emplace(type->name, Word{type, nullptr, is_reserved(type)});
  }
  for (const detail::BakerDefinition& baker : module.bakers) {
    if (!words_.emplace(baker.authored->name, Word{baker.authored, &baker, false}).second) {
      throw Error("a baker takes " + std::string(baker.authored->name) +
                  ", but a component or another baker has that name: rename one of them");
    }
  }
  for (const auto& [name, word] : words_) {
    if (!word.reserved) {
      names_.push_back(name);
    }
  }
}

const Vocabulary::Word* Vocabulary::find(std::string_view name) const {
  const auto found = words_.find(name);
  return found != words_.end() ? &found->second : nullptr;
}

}  // namespace orrery::server
