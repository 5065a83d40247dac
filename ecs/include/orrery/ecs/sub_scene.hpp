// Loading and unloading sub-scenes while the world runs. Each sub-scene that a scene declares has
// an entity. A system adds RequestLoad to it or removes that, and the server acts before the next
// tick.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Whether a sub-scene's entities are in the world.
enum class SceneState : std::uint8_t {
  /// The sub-scene's entities are not in the world.
  unloaded,
  /// The sub-scene's entities have been added to the world.
  loaded,
  /// Loading failed, so none of the sub-scene is in the world, and the log says why. Remove
  /// RequestLoad to clear this.
  failed,
};
ORRERY_ENUM(SceneState, unloaded, loaded, failed);

/// The component that the server keeps on each sub-scene's entity. Destroying that entity unloads
/// the sub-scene for good.
struct SubScene {
  /// The name that the scene gives to the sub-scene.
  FixedString<64> name;
  /// The sub-scene's index among the program's baked scenes.
  std::uint32_t number = 0;
  /// Whether the sub-scene is loaded now.
  SceneState state = SceneState::unloaded;
};
ORRERY_COMPONENT(SubScene, cleanup, field(name), field(number), field(state));

/// A tag on a SubScene's entity. Add it to load the sub-scene, and remove it to unload.
struct RequestLoad {};
ORRERY_COMPONENT(RequestLoad);

/// A shared component on the entities of a sub-scene, and so on their copies. Unloading the
/// sub-scene destroys the entities that have it.
struct InSubScene {
  Entity scene;  ///< The entity that has the SubScene component.
};
ORRERY_COMPONENT(InSubScene, shared, field(scene));

}  // namespace orrery
