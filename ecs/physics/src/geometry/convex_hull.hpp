// A convex polyhedron, with its faces as polygons. Every box is the unit cube, scaled.
#pragma once

#include "geometry/gltf.hpp"
#include "geometry/lanes.hpp"
#include "geometry/linear.hpp"

namespace orrery::physics::detail {

/// How a solid's mass lies, if its density is even.
struct MassSpread {
  float volume = 0;
  Vec3 centre{};
  /// The mean of r times r transposed, where r is from the centre.
  Mat3 covariance = diagonal({});
};

/// Which of a polytope's vertices make its faces and edges.
struct Topology {
  struct Edge {
    std::uint8_t from;
    std::uint8_t to;
    /// A further vertex of the face on each side.
    std::uint8_t left;
    std::uint8_t right;
  };

  /// Each runs anticlockwise, seen from outside.
  std::vector<std::vector<std::uint8_t>> faces;
  std::vector<Edge> edges;
};

/// The points whose dot product with the normal is the offset.
struct FourPlanes {
  WideVec3<Float4> normal;
  Float4 offset;
};

struct ConvexHull : Topology {
  static constexpr std::size_t max_vertices = 64;
  static constexpr std::size_t max_faces = (2 * max_vertices) - 4;

  /// With more corners than it may have, it keeps those that stand out most. Throws Error if the
  /// points lie in one plane.
  explicit ConvexHull(std::span<const Vec3> points);
  /// From a glTF or GLB file.
  explicit ConvexHull(std::span<const std::byte> bytes) : ConvexHull(read_gltf(bytes).vertices) {}

  /// Its sides are 1, and its centre is the origin.
  static const ConvexHull& cube();

  /// The vertex that is furthest in this direction.
  [[nodiscard]] const Vec3& support(const Vec3& direction) const {
    std::size_t best = 0;
    float furthest = -infinity;
    for (std::size_t index = 0; index < vertices.size(); ++index) {
      const float along = dot(vertices[index], direction);
      best = along > furthest ? index : best;
      furthest = std::max(furthest, along);
    }
    return vertices[best];
  }

  std::vector<Vec3> vertices;
  /// By face. The last face fills the lanes that are left over.
  std::vector<FourPlanes> planes;
  Aabb bounds;
  MassSpread spread;
  /// From its centre of mass to the nearest face.
  float inner_radius = infinity;
  std::uint64_t fingerprint = 0;
};

}  // namespace orrery::physics::detail
