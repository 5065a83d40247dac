// The velocity nearest to a wished one that keeps within half-planes and a top speed. They are
// added from the most important down, and one that cannot be kept with those before it is dropped.
#pragma once

#include <array>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

class VelocityProgram {
 public:
  static constexpr std::size_t capacity = 32;

  VelocityProgram(Vec2 wish, float speed) : wish_(wish), speed_(speed), velocity_(wish) {}

  /// Keeps its part along `normal`, which has length 1, at or below `most`. False if it is dropped.
  bool require(Vec2 normal, float most) {
    if (most >= speed_) {
      return true;
    }
    if (dot(velocity_, normal) > most && !move_onto(normal, most)) {
      return false;
    }
    limits_[count_++] = {normal, most};
    return true;
  }

  [[nodiscard]] Vec2 velocity() const { return velocity_; }

 private:
  struct Limit {
    Vec2 normal;
    float most;
  };

  // The best velocity is now on this line, so what is left is a search along it.
  bool move_onto(Vec2 normal, float most) {
    if (most < -speed_) {
      return false;
    }
    const Vec2 along = perpendicular(normal);
    float high = square_root(squared(speed_) - squared(most));
    float low = -high;
    for (std::size_t index = 0; index < count_; ++index) {
      const float rate = dot(limits_[index].normal, along);
      const float room = limits_[index].most - (most * dot(limits_[index].normal, normal));
      // Rounding must not close the line where two limits are all but parallel.
      const float end = (room + 1e-5F) / (std::abs(rate) + 1e-12F);
      high = std::min(high, rate >= 0 ? end : infinity);
      low = std::max(low, rate >= 0 ? -infinity : -end);
    }
    if (low > high) {
      return false;
    }
    velocity_ = (normal * most) + (along * std::clamp(dot(wish_, along), low, high));
    return true;
  }

  Vec2 wish_;
  float speed_;
  Vec2 velocity_;
  std::array<Limit, capacity> limits_;
  std::size_t count_ = 0;
};

}  // namespace orrery::navigation::detail
