#include "rotation_by_hand.hpp"

#include <algorithm>

namespace orrery::bench {

// The compiler does not vectorise the rules as one loop, so each has its own, over a batch of cubes
// that stays in the cache.
[[gnu::flatten]] void RotationByHand::tick() {
  constexpr std::size_t batch = 256;
  angle = wrap_angle(angle + dt);
  const SinCos direction = sin_cos(angle);
  const Vec3 sweeper{25 * direction.cos, 0, 25 * direction.sin};
  for (std::size_t first = 0; first < positions.size(); first += batch) {
    const std::size_t count = std::min(batch, positions.size() - first);
    const Position* __restrict at = &positions[first];
    Rotation* __restrict turn = &rotations[first];
    turning::RotationSpeed* __restrict speed = &speeds[first];
    LocalToWorld* __restrict transform = &transforms[first];
    for (std::size_t index = 0; index < count; ++index) {
      const float old = speed[index].radians_per_second;
      speed[index].radians_per_second = length_squared(at[index] - sweeper) < 25 ? 10 : old;
    }
    for (std::size_t index = 0; index < count; ++index) {
      turn[index] = normalize(turn[index]) * axis_angle(up, speed[index].radians_per_second * dt);
    }
    for (std::size_t index = 0; index < count; ++index) {
      speed[index].radians_per_second = std::max(0.F, speed[index].radians_per_second - dt);
    }
    for (std::size_t index = 0; index < count; ++index) {
      const Quat q = turn[index];
      const Vec3 d{2 * q.x, 2 * q.y, 2 * q.z};
      // clang-format off
      transform[index].matrix = {
          1 - (d.y * q.y) - (d.z * q.z), (d.x * q.y) + (d.z * q.w), (d.x * q.z) - (d.y * q.w), 0,
          (d.x * q.y) - (d.z * q.w), 1 - (d.x * q.x) - (d.z * q.z), (d.y * q.z) + (d.x * q.w), 0,
          (d.x * q.z) + (d.y * q.w), (d.y * q.z) - (d.x * q.w), 1 - (d.x * q.x) - (d.y * q.y), 0,
          at[index].x, at[index].y, at[index].z, 1};
      // clang-format on
    }
  }
}

}  // namespace orrery::bench
