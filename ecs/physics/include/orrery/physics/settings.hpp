// What holds for all of a world's bodies. A world that lacks this singleton has its defaults.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

struct PhysicsSettings {
  Vec3 gravity{0, -9.81F, 0};
  /// Whether bodies that have come to rest stop being simulated.
  bool sleep = true;
  /// At least so many sub-steps a second, but at most 64 a tick. More make contacts stiffer.
  std::uint32_t substep_rate = 360;
};
ORRERY_COMPONENT(PhysicsSettings, singleton, field(gravity), field(sleep),
                 field(substep_rate, minimum(1)));

}  // namespace orrery::physics
