// The square columns into which replication cuts the ground.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>

#include <orrery/ecs/math.hpp>

namespace orrery::server {

struct Cell {
  static constexpr double side = 16;
  /// How far past a border an entity stays in its cell, so that hovering there sends nothing extra.
  static constexpr double hysteresis = 1;

  std::int32_t x = 0;
  std::int32_t z = 0;

  /// The outermost cells reach to infinity, and NaN counts as 0.
  static Cell containing(const Vec3& position) {
    return {static_cast<std::int32_t>(std::floor(bounded(position.x) / side)),
            static_cast<std::int32_t>(std::floor(bounded(position.z) / side))};
  }

  [[nodiscard]] bool keeps(const Vec3& position) const {
    const auto near = [](std::int32_t index, float metres) {
      return std::abs(bounded(metres) - ((index + 0.5) * side)) <= (side / 2) + hysteresis;
    };
    return near(x, position.x) && near(z, position.z);
  }

  auto operator<=>(const Cell&) const = default;

 private:
  static double bounded(float metres) {
    constexpr double reach = side * 0x1p30;
    return std::isnan(metres) ? 0 : std::clamp<double>(metres, -reach, reach);
  }
};

}  // namespace orrery::server
