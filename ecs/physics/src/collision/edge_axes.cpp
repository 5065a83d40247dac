#include "collision/edge_axes.hpp"

namespace orrery::physics::detail {
namespace {

EdgeView view_of(const Polytope& polytope, const Topology::Edge& edge) {
  const std::span<const Vec3> vertices = polytope.vertices();
  const Vec3& from = vertices[edge.from];
  return {from, vertices[edge.to] - from, vertices[edge.left] - from, vertices[edge.right] - from};
}

/// The edges of one polytope that come within reach of the other's best face.
class NearEdges {
 public:
  NearEdges(const Polytope& own, const Polytope& other, std::size_t face, float reach) {
    std::uint64_t near = other.faces() == 0 ? ~std::uint64_t{0} : 0;
    for (std::size_t index = 0; other.faces() != 0 && index < own.vertices().size(); ++index) {
      const bool close = signed_distance(other.plane(face), own.vertices()[index]) <= reach;
      near |= static_cast<std::uint64_t>(close) << index;
    }
    for (const Topology::Edge& edge : own.topology().edges) {
      edges_[count_] = edge;
      count_ += (near >> edge.from | near >> edge.to) & 1U;
    }
  }

  [[nodiscard]] std::span<const Topology::Edge> all() const { return {edges_.data(), count_}; }

 private:
  std::array<Topology::Edge, 3 * ConvexHull::max_vertices> edges_;
  std::size_t count_ = 0;
};

/// Four edges of `a`, to try against those of `b`.
class FourEdges {
 public:
  /// The last fills the lanes that are left over.
  FourEdges(const Polytope& polytope, std::span<const Topology::Edge> edges) {
    for (std::size_t lane = 0; lane < 4; ++lane) {
      views_[lane] = view_of(polytope, edges[std::min(lane, edges.size() - 1)]);
      lines_.set(lane, views_[lane].line);
      lefts_.set(lane, views_[lane].left);
      rights_.set(lane, views_[lane].right);
    }
  }

  // The direction across two edges can part the shapes only if each edge is the furthest part of
  // its own shape towards the other.
  void try_against(const EdgeView& b, EdgeGap& best) const {
    const auto across =
        lines_.cross({Float4{} + b.line.x, Float4{} + b.line.y, Float4{} + b.line.z});
    const std::array heights{across.dot(b.left), across.dot(b.right), -across.dot(lefts_),
                             -across.dot(rights_)};
    const Float4 highest =
        greater(greater(heights[0], heights[1]), greater(heights[2], heights[3]));
    const Float4 lowest = lesser(lesser(heights[0], heights[1]), lesser(heights[2], heights[3]));
    const Float4 parallel = lines_.dot(lines_) * (1e-6F * length_squared(b.line));
    for (unsigned found =
             bits_of(((highest <= 0) | (lowest >= 0)) & (across.dot(across) > parallel));
         found != 0; found &= found - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(found));
      const Vec3 normal = normalize(across.get(lane));
      const float gap = dot(normal, views_[lane].from - b.from);
      if (highest[lane] <= 0 && gap > best.gap) {
        best = {gap, normal, views_[lane], b};
      }
      if (lowest[lane] >= 0 && -gap > best.gap) {
        best = {-gap, -normal, views_[lane], b};
      }
    }
  }

 private:
  std::array<EdgeView, 4> views_;
  WideVec3<Float4> lines_{};
  WideVec3<Float4> lefts_{};
  WideVec3<Float4> rights_{};
};

}  // namespace

EdgeGap widest_edge_gap(const Polytope& a, std::size_t face_a, const Polytope& b,
                        std::size_t face_b, float reach) {
  const NearEdges near_a(a, b, face_b, reach);
  const NearEdges near_b(b, a, face_a, reach);
  EdgeGap edges;
  for (std::size_t first = 0; first < near_a.all().size(); first += 4) {
    const FourEdges four(a, near_a.all().subspan(first));
    for (const Topology::Edge& edge : near_b.all()) {
      four.try_against(view_of(b, edge), edges);
    }
  }
  return edges;
}

}  // namespace orrery::physics::detail
