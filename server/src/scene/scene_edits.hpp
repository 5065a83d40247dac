// Brings the edits of a main scene into a world that has moved on since it was loaded. Only what
// differs between the two versions is written, so all else stays as the game has left it.
#pragma once

#include <cstddef>

#include <orrery/ecs/random.hpp>
#include <orrery/ecs/world.hpp>

#include "scene/blueprint.hpp"
#include "scene/scene_entities.hpp"

namespace orrery::server {

struct EditCounts {
  // Prefabs, entities and spawners' copies.
  std::size_t changed = 0;
  std::size_t created = 0;
  std::size_t destroyed = 0;
  /// Those that were loaded again.
  std::size_t sub_scenes = 0;
};

/// Whether the two make the same entities.
bool same_contents(const Blueprint& a, const Blueprint& b, const detail::Registry& registry);

/// Both must have been baked for this world. `random` is what the spawners were first given. If it
/// throws InputError, the world is half edited, and must be thrown away.
EditCounts apply_edits(World& world, const Blueprint& before, const Blueprint& after,
                       SceneEntities& made, Random random);

}  // namespace orrery::server
