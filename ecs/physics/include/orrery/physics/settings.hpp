// The settings for all of a world's bodies.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

/// A singleton that tunes physics. A world that has none uses these defaults.
struct PhysicsSettings {
  /// The acceleration of free fall, in metres a second squared.
  Vec3 gravity{0, -9.81F, 0};
  /// If true, bodies that have come to rest stop being simulated.
  bool sleep = true;
  /// The least number of sub-steps a second, though a tick has at most 64. More sub-steps make
  /// contacts stiffer.
  std::uint32_t substep_rate = 360;
};
ORRERY_COMPONENT(PhysicsSettings, singleton, field(gravity), field(sleep),
                 field(substep_rate, minimum(1)));

}  // namespace orrery::physics
