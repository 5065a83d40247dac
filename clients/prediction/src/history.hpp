// The player's predicted entities after each of the recent ticks.
#pragma once

#include <cstdint>
#include <map>

#include <orrery/ecs/math.hpp>

#include "predicted_world.hpp"

namespace orrery::prediction {

struct Pose {
  Vec3 position{};
  Quat rotation{};
  /// The tick of its Teleport.
  std::uint64_t jumped_at = 0;
};

/// One entity at one tick.
struct Moment {
  /// Its id in the predicted world, which for a spawn changes with each rollback.
  Entity entity;
  Record record;
  Pose pose{};
  /// A digest of which components it has.
  std::uint64_t kinds = 0;
};

/// By key, which is what a game knows an entity by: its id, or a small number for a spawn.
using Frame = std::map<std::uint64_t, Moment>;
/// By tick, with no gaps.
using History = std::map<std::uint64_t, Frame>;

}  // namespace orrery::prediction
