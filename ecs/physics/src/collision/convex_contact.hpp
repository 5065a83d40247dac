// Finds the patch of two convex shapes. Round ones go by their nearest points. Polytopes go by the
// separating axis test, and a face of one then clips the facing side of the other.
#pragma once

#include <optional>

#include "collision/patch.hpp"
#include "collision/polytope.hpp"

namespace orrery::physics::detail {

/// It holds only scratch memory, so each thread needs its own.
class ConvexContact {
 public:
  /// The patch has the points whose gaps are within `margin`. Give `sliding`, the motion of `a` in
  /// this tick, if `b` may be one tile of a floor: `a` then does not catch on its edge.
  Patch find(const Convex& a, const Convex& b, float margin,
             const std::optional<Vec3>& sliding = std::nullopt);
  /// The same, but its normal is that of the triangle's side that `a` is on.
  Patch find_on_face(const Convex& a, const Convex& triangle, float margin);

 private:
  static constexpr std::size_t max_outline = 2 * ConvexHull::max_vertices;

  void place(const Convex& a, const Convex& b);
  Patch of_round(const Convex& round, const Convex& b, float margin);
  /// For the two that have been placed.
  Patch of_polytopes(float margin);
  Patch clip(const Polytope& reference, Polytope::FaceGap face, const Polytope& incident,
             float margin);

  Polytope a_;
  Polytope b_;
  std::array<std::array<Vec3, max_outline>, 2> outlines_;
  std::array<PatchPoint, max_outline> candidates_;
};

}  // namespace orrery::physics::detail
