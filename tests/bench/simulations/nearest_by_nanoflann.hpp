// The search for each hero's nearest target, and the peer's way of doing it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/math.hpp>

#include "comparison.hpp"

namespace orrery::bench {

/// All are on the ground.
struct NearestTask {
  std::vector<Vec3> targets;
  std::vector<Vec3> heroes;

  /// `found` has an index into `targets` for each hero.
  [[nodiscard]] std::uint64_t digest(std::span<const std::uint32_t> found) const;
};

Contender nanoflann_nearest(const std::shared_ptr<const NearestTask>& task);

}  // namespace orrery::bench
