#include "collision/polytope.hpp"

namespace orrery::physics::detail {
namespace {

const Topology& topology_of_points(std::size_t count) {
  static const std::array<Topology, 3> all{
      Topology{}, Topology{.faces = {}, .edges = {{0, 1, 0, 0}}},
      Topology{.faces = {{0, 1, 2}}, .edges = {{0, 1, 2, 2}, {1, 2, 0, 0}, {2, 0, 1, 1}}}};
  return all[count - 1];
}

// The lane for which `measure` of a group of planes is greatest, as a face. Of equals it is the
// first.
template <class Measure>
Polytope::FaceGap greatest_of(std::span<const FourPlanes> groups, const Measure& measure) {
  Polytope::FaceGap best;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Float4 values = measure(groups[group]);
    for (std::size_t lane = 0; lane < 4; ++lane) {
      best.face = values[lane] > best.gap ? (4 * group) + lane : best.face;
      best.gap = std::max(best.gap, values[lane]);
    }
  }
  return best;
}

}  // namespace

void Polytope::place(const Convex& shape, const Vec3& other) {
  radius = shape.radius;
  if (shape.hull == nullptr) {
    topology_ = &topology_of_points(shape.count);
    vertex_count_ = shape.count;
    std::ranges::copy(shape.points, vertices_.begin());
    if (shape.is_triangle()) {
      const Vec3 normal = shape.normal_towards(other);
      if (dot(normal, cross(vertices_[1] - vertices_[0], vertices_[2] - vertices_[0])) < 0) {
        std::swap(vertices_[1], vertices_[2]);
      }
      planes_[0] = {{Float4{} + normal.x, Float4{} + normal.y, Float4{} + normal.z},
                    Float4{} + dot(normal, vertices_[0])};
    }
    return;
  }
  const ConvexHull& hull = *shape.hull;
  const Vec3& origin = shape.points[0];
  topology_ = &hull;
  vertex_count_ = hull.vertices.size();
  const Mat3 map = shape.rotation * diagonal(shape.scale);
  for (std::size_t index = 0; index < vertex_count_; ++index) {
    vertices_[index] = origin + (map * hull.vertices[index]);
  }
  const Mat3 rows = diagonal(over(splat(1), shape.scale)) * shape.rotation.transposed();
  for (std::size_t group = 0; group < hull.planes.size(); ++group) {
    const auto& [local, offset] = hull.planes[group];
    const WideVec3<Float4> normal{local.dot(rows.x), local.dot(rows.y), local.dot(rows.z)};
    const Float4 shrink = 1 / square_roots(normal.dot(normal));
    planes_[group] = {normal * shrink, (offset + normal.dot(origin)) * shrink};
  }
}

float Polytope::gap_at(std::size_t face, const Polytope& other) const {
  const Plane own = plane(face);
  float least = infinity;
  for (const Vec3& vertex : other.vertices()) {
    least = std::min(least, signed_distance(own, vertex));
  }
  return least;
}

Polytope::FaceGap Polytope::widest_gap(const Polytope& other) const {
  return greatest_of(std::span(planes_).first((faces() + 3) / 4), [&](const FourPlanes& planes) {
    Float4 least = Float4{} + infinity;
    for (const Vec3& vertex : other.vertices()) {
      least = lesser(least, planes.normal.dot(vertex));
    }
    return least - planes.offset;
  });
}

std::size_t Polytope::facing(const Vec3& direction) const {
  return greatest_of(std::span(planes_).first((faces() + 3) / 4),
                     [&](const FourPlanes& planes) { return planes.normal.dot(direction); })
      .face;
}

}  // namespace orrery::physics::detail
