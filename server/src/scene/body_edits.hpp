// Physics keeps a body's pose in the world's frame, and a joint's zero as it first found it. An
// edit of the scene cannot patch either field by field, so such bodies start again as the scene has
// them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <orrery/ecs/world.hpp>

#include "scene/blueprint.hpp"

namespace orrery::server {

/// Whether an edit of the component, from one value to the other, moves a body or a joint. A value
/// is empty in a version that lacks the component.
bool moves_bodies(const ComponentType& type, std::span<const std::byte> before,
                  std::span<const std::byte> after);

/// Call it once the edits are written. `moved` has the stand-ins' positions of the entities that
/// had such an edit, and `real` has the entity for each position.
void restart_bodies(World& world, const Blueprint& scene, std::span<const Entity> real,
                    std::vector<std::size_t> moved);

}  // namespace orrery::server
