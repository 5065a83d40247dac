// Which entities of a world its main scene has made, so that an edit of the scene can find them.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <orrery/ecs/entity.hpp>

namespace orrery::server {

/// By the keys of a Blueprint: one for each prefab and entity, and the copies for each spawner.
using SceneEntities = std::map<std::uint64_t, std::vector<Entity>>;

}  // namespace orrery::server
