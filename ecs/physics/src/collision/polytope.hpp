// A convex shape's core with its vertices and planes worked out in the frame of a collision, for
// the separating axis test. A point or a segment is a polytope with no face.
#pragma once

#include "collision/convex.hpp"

namespace orrery::physics::detail {

class Polytope {
 public:
  struct FaceGap {
    std::size_t face = 0;
    float gap = -infinity;
  };

  /// A triangle has only the face that looks towards `other`.
  void place(const Convex& shape, const Vec3& other);

  [[nodiscard]] std::span<const Vec3> vertices() const { return {vertices_.data(), vertex_count_}; }
  [[nodiscard]] const Topology& topology() const { return *topology_; }
  [[nodiscard]] std::size_t faces() const { return topology_->faces.size(); }
  [[nodiscard]] Plane plane(std::size_t face) const {
    return {planes_[face / 4].normal.get(face % 4), planes_[face / 4].offset[face % 4]};
  }

  /// How far the other is outside this face's plane.
  [[nodiscard]] float gap_at(std::size_t face, const Polytope& other) const;
  /// The face for which that is greatest.
  [[nodiscard]] FaceGap widest_gap(const Polytope& other) const;
  /// The face whose normal is nearest to this. There must be one.
  [[nodiscard]] std::size_t facing(const Vec3& direction) const;

  float radius = 0;

 private:
  const Topology* topology_ = nullptr;
  std::size_t vertex_count_ = 0;
  std::array<Vec3, ConvexHull::max_vertices> vertices_;
  std::array<FourPlanes, ConvexHull::max_faces / 4> planes_;
};

}  // namespace orrery::physics::detail
