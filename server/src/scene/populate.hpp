// Puts a blueprint's entities in a world, either all of them or none.
#pragma once

#include <span>

#include <orrery/ecs/random.hpp>
#include <orrery/ecs/world.hpp>

#include "scene/blueprint.hpp"

namespace orrery::server {

/// `scene` is the sub-scene's entity, or none for the main scene. If it throws InputError, the
/// world is as it was.
void populate(World& world, const Blueprint& blueprint, Entity scene, Random random);

}  // namespace orrery::server
