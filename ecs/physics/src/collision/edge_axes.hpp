// The part of the separating axis test that tries the directions across an edge of each polytope.
#pragma once

#include "collision/polytope.hpp"

namespace orrery::physics::detail {

struct EdgeView {
  Vec3 from;
  Vec3 line;
  // From `from` into the face on each side.
  Vec3 left;
  Vec3 right;
};

struct EdgeGap {
  float gap = -infinity;
  /// From b towards a.
  Vec3 normal{};
  EdgeView a{};
  EdgeView b{};
};

/// The pair of edges with the widest gap. It tries only those that come within `reach` of the given
/// face of the other polytope.
EdgeGap widest_edge_gap(const Polytope& a, std::size_t face_a, const Polytope& b,
                        std::size_t face_b, float reach);

}  // namespace orrery::physics::detail
