// The turning system as it is written without Orrery: a loop over plain arrays that calls libm.
#pragma once

#include <span>

#include <orrery/ecs/math.hpp>

namespace orrery::bench {

void turn_by_libm(std::span<Quat> rotations, std::span<const float> speeds, float dt);

}  // namespace orrery::bench
