// Loading and unloading sub-scenes while the world runs. Each sub-scene that a scene declares has
// an entity. A system adds RequestLoad to it or removes that, and the server acts before the next
// tick.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

enum class SceneState : std::uint8_t {
  unloaded,
  loaded,
  /// None of it is in the world, and the log says why. Remove RequestLoad to clear this.
  failed,
};
ORRERY_ENUM(SceneState, unloaded, loaded, failed);

/// The server keeps this. Destroying its entity unloads the sub-scene for good.
struct SubScene {
  FixedString<64> name;
  /// Which of the program's baked scenes it is.
  std::uint32_t number = 0;
  SceneState state = SceneState::unloaded;
};
ORRERY_COMPONENT(SubScene, cleanup, field(name), field(number), field(state));

struct RequestLoad {};
ORRERY_COMPONENT(RequestLoad);

/// On the entities of a sub-scene, and so on their copies. Unloading destroys those that have it.
struct InSubScene {
  Entity scene;
};
ORRERY_COMPONENT(InSubScene, shared, field(scene));

}  // namespace orrery
