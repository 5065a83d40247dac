// The nearest points of two convex shapes, and how far one can move before it meets the other.
#pragma once

#include <optional>

#include "collision/convex.hpp"

namespace orrery::physics::detail {

struct Nearest {
  // On the cores.
  Vec3 on_a{};
  Vec3 on_b{};
  /// From b towards a. It is zero if the cores overlap, and the points then mean little.
  Vec3 normal{};
  /// Between the surfaces. It is negative if only the radii overlap.
  float gap = 0;

  [[nodiscard]] bool cores_overlap() const { return normal == Vec3{}; }
};

Nearest nearest(const Convex& a, const Convex& b);

/// The point of a round shape's core that is nearest to this one.
Vec3 nearest_on_core(const Convex& round, const Vec3& point);

struct Impact {
  /// How far `a` has moved.
  float distance = 0;
  /// As it is then. Its normal is zero only if the cores overlap from the start.
  Nearest contact{};
};

/// Moves `a` in a direction of length 1 until the gap is down to `clearance`. Whether it is a hit
/// depends on `reach`, but where it is does not.
std::optional<Impact> sweep(const Convex& a, const Vec3& direction, const Convex& b, float reach,
                            float clearance = 0);

}  // namespace orrery::physics::detail
