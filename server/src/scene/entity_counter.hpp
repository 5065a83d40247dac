// How many entities a copy of a prefab leads to: its linked group, what the members' bakers say
// that they will spawn, and so on down.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scene/blueprint.hpp"

namespace orrery::server {

/// A baker's word that an entity will have a prefab instantiated.
struct SpawnCount {
  Entity prefab;
  std::size_t copies;
  std::string place;
};

/// Counts stop just past the limit on entities, so their products do not overflow.
class EntityCounter {
 public:
  struct Group {
    std::size_t size = 1;
    std::size_t spawns = 0;
  };

  /// `claims` go by entity. `imported_size` is the size of an enclosing scene's prefab.
  EntityCounter(const Blueprint& blueprint, std::span<const std::vector<SpawnCount>> claims,
                std::function<std::size_t(Entity)> imported_size)
      : blueprint_(&blueprint), claims_(claims), imported_size_(std::move(imported_size)) {}

  /// Throws InputError, at `place`, if prefabs would spawn each other without end.
  Group of(Entity prefab, const std::string& place, std::size_t depth = 0);
  std::size_t of(const SpawnCount& claim, std::size_t depth = 0);

 private:
  const Blueprint* blueprint_;
  std::span<const std::vector<SpawnCount>> claims_;
  std::function<std::size_t(Entity)> imported_size_;
  /// It is empty while the prefab is being counted.
  std::map<std::size_t, std::optional<Group>> groups_;
};

}  // namespace orrery::server
