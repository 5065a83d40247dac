// A baked scene: component values as the world stores them, with no text left to read.
//
// Entity fields hold stand-ins. One counts through the blueprint's own entities, and then on
// through its imports: the entities of enclosing scenes that it refers to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/entity_table.hpp>

#include "scene/layout.hpp"

namespace orrery::server {

constexpr Entity stand_in(std::size_t position) {
  return {static_cast<std::uint32_t>(position), detail::temporary_generation};
}

/// On a sub-scene's entity: the real entity for each of its blueprint's imports.
struct SceneImport {
  Entity entity;
};
ORRERY_COMPONENT(SceneImport, buffer(0), field(entity));

/// Each `place` is the "file:line:column" for a failure that only loading can find.
struct Blueprint {
  struct Part {
    const ComponentType* type;
    /// One value, or a buffer's elements.
    std::vector<std::byte> bytes;
    bool enabled = true;
    /// Only a singleton, a Parent and a Rotation have one.
    std::string place{};

    [[nodiscard]] std::size_t count() const { return type->buffer ? bytes.size() / type->size : 1; }
  };

  struct Spawner {
    Entity prefab;
    Entity parent;
    Layout layout;
    /// The entities that one copy makes, as far as this scene can tell.
    std::size_t group_size;
    std::string place;
    /// It follows from the prefab's key, and from how many spawners of that come before it.
    std::uint64_t key = 0;
  };

  std::vector<std::vector<Part>> entities;
  /// By entity: a hash of its name, which is the same in every version of the scene.
  std::vector<std::uint64_t> keys;
  std::vector<Spawner> spawners;
  std::size_t imports = 0;
  /// The entities that it makes, and that its bakers say systems will make.
  std::size_t room = 0;
  std::string place;

  /// Null if the entity lacks the component.
  [[nodiscard]] const Part* find(std::size_t entity, const ComponentType& type) const {
    const auto found = std::ranges::find(entities[entity], &type, &Part::type);
    return found != entities[entity].end() ? &*found : nullptr;
  }
};

}  // namespace orrery::server
