#include "turning_by_libm.hpp"

#include <cmath>

namespace orrery::bench {

[[gnu::flatten]] void turn_by_libm(std::span<Quat> rotations, std::span<const float> speeds,
                                   float dt) {
  for (std::size_t index = 0; index < rotations.size(); ++index) {
    const float half = speeds[index] * dt / 2;
    rotations[index] = normalize(rotations[index]) * Quat{0, std::sin(half), 0, std::cos(half)};
  }
}

}  // namespace orrery::bench
