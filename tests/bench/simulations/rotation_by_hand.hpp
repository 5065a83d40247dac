// The rules of the rotation scene as loops over plain arrays, built for this very processor.
#pragma once

#include <vector>

#include <orrery/ecs/transform.hpp>

#include "turning.hpp"

namespace orrery::bench {

/// It takes over from a world that has run its first tick.
struct RotationByHand {
  static constexpr float dt = 1.F / 60;

  std::vector<Position> positions;
  std::vector<Rotation> rotations;
  std::vector<turning::RotationSpeed> speeds;
  std::vector<LocalToWorld> transforms;
  float angle = dt;

  void tick();
};

}  // namespace orrery::bench
