// Puts a blueprint's entities in a world, either all of them or none.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <orrery/ecs/random.hpp>
#include <orrery/ecs/world.hpp>

#include "scene/blueprint.hpp"
#include "scene/scene_entities.hpp"

namespace orrery::server {

/// `scene` is the sub-scene's entity, or none for the main scene. If it throws InputError, the
/// world is as it was. `made`, if there is one, gets the main scene's entities.
void populate(World& world, const Blueprint& blueprint, Entity scene, Random random,
              SceneEntities* made = nullptr);

// For these two, `real` has the entity for each stand-in.

/// Gives the part's bytes as the world is to have them.
void resolve(const Blueprint::Part& part, const detail::Registry& registry,
             std::span<const Entity> real, std::vector<std::byte>& bytes);
void spawn_copies(World& world, const Blueprint::Spawner& spawner, std::span<const Entity> real,
                  Random random, const std::function<void(Entity)>& on_copy);

}  // namespace orrery::server
