// Static triangles, with a tree over them and each vertex's neighbours. Vertices at one place are
// welded, because exporters split them wherever a normal or a texture does.
#pragma once

#include "geometry/box_tree.hpp"
#include "geometry/gltf.hpp"

namespace orrery::physics::detail {

class TriangleMesh {
 public:
  /// Degenerate triangles are dropped. Throws Error if none is left.
  explicit TriangleMesh(TriangleSoup soup);
  /// From a glTF or GLB file.
  explicit TriangleMesh(std::span<const std::byte> bytes) : TriangleMesh(read_gltf(bytes)) {}

  [[nodiscard]] const Corners& corners(std::uint32_t triangle) const {
    return triangles_[triangle];
  }
  [[nodiscard]] const Vec3& vertex(std::uint32_t index) const { return vertices_[index]; }
  /// The vertices that share an edge with this one, in ascending order.
  [[nodiscard]] std::span<const std::uint32_t> neighbours(std::uint32_t vertex) const {
    return {&neighbours_[first_neighbours_[vertex]],
            first_neighbours_[vertex + 1] - first_neighbours_[vertex]};
  }
  /// Its ids are the triangles.
  [[nodiscard]] const BoxTree& tree() const { return tree_; }
  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  void find_neighbours();

  std::vector<Vec3> vertices_;
  std::vector<Corners> triangles_;
  std::vector<std::uint32_t> first_neighbours_;
  std::vector<std::uint32_t> neighbours_;
  BoxTree tree_;
  Aabb bounds_;
  std::uint64_t fingerprint_ = 0;
};

/// A mesh with two triangles for each cell of a RAW file of heights.
struct HeightField : TriangleMesh {
  explicit HeightField(std::span<const std::byte> bytes);
};

}  // namespace orrery::physics::detail
