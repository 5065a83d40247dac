// Separating axes, by brute force: every direction that could be a pair's shortest way apart is
// tried.
#include "overlap.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace orrery::bench {
namespace {

/// The points within `radius` of the convex hull of the corners.
struct Solid {
  std::vector<Vec3> corners{};
  float radius = 0;
  std::vector<Vec3> normals{};
  std::vector<std::pair<std::size_t, std::size_t>> edges{};
  Layout::Motion motion = Layout::Motion::fixed;
  Vec3 low{};
  Vec3 high{};
};

std::pair<float, float> extent_along(const Solid& solid, const Vec3& axis) {
  float least = std::numeric_limits<float>::infinity();
  float most = -least;
  for (const Vec3& corner : solid.corners) {
    least = std::min(least, dot(corner, axis));
    most = std::max(most, dot(corner, axis));
  }
  return {least - solid.radius, most + solid.radius};
}

/// Three corners are of a face if all the others are on one side. That takes a box's diagonals for
/// edges too, but an axis too many does no harm.
Solid polytope(const std::vector<Vec3>& corners) {
  Solid solid{corners};
  for (std::size_t a = 0; a < corners.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        const Vec3 normal = normalize(cross(corners[b] - corners[a], corners[c] - corners[a]));
        const auto [least, most] = extent_along(solid, normal);
        const float level = dot(corners[a], normal);
        if (std::min(level - least, most - level) < 1e-4F) {
          solid.normals.push_back(normal);
          solid.edges.insert(solid.edges.end(), {{a, b}, {a, c}, {b, c}});
        }
      }
    }
  }
  std::ranges::sort(solid.edges);
  solid.edges.erase(std::ranges::unique(solid.edges).begin(), solid.edges.end());
  return solid;
}

std::vector<Solid> solids_of(const Layout::Shape& shape) {
  const physics::Collider& collider = shape.collider;
  switch (collider.shape) {
    case physics::ShapeKind::sphere:
      return {Solid{{Vec3{}}, collider.radius}};
    case physics::ShapeKind::capsule: {
      const Vec3 end = up * shape.half_height();
      return {Solid{.corners = {end, -end}, .radius = collider.radius, .edges = {{0, 1}}}};
    }
    case physics::ShapeKind::box: {
      const auto [x, y, z] = collider.size / 2;
      std::vector<Vec3> corners;
      for (const Vec3& top : {Vec3{x, y, z}, Vec3{-x, y, z}, Vec3{x, y, -z}, Vec3{-x, y, -z}}) {
        corners.insert(corners.end(), {top, -top});
      }
      return {polytope(corners)};
    }
    case physics::ShapeKind::hull:
      return {polytope(shape.vertices)};
    default: {
      std::vector<Solid> triangles;
      triangles.reserve(shape.triangles.size());
      for (const auto& [a, b, c] : shape.triangles) {
        triangles.push_back(polytope({shape.vertices[a], shape.vertices[b], shape.vertices[c]}));
      }
      return triangles;
    }
  }
}

Solid placed(Solid solid, const Layout::Body& body) {
  for (Vec3& corner : solid.corners) {
    corner = body.pose.position + (body.pose.rotation * corner);
  }
  for (Vec3& normal : solid.normals) {
    normal = body.pose.rotation * normal;
  }
  solid.motion = body.motion;
  std::tie(solid.low.x, solid.high.x) = extent_along(solid, {1, 0, 0});
  std::tie(solid.low.y, solid.high.y) = extent_along(solid, {0, 1, 0});
  std::tie(solid.low.z, solid.high.z) = extent_along(solid, {0, 0, 1});
  return solid;
}

/// It stops early, once the depth is known to be no more than `enough`.
float depth_between(const Solid& one, const Solid& other, float enough) {
  float depth = std::numeric_limits<float>::infinity();
  const auto try_axis = [&](const Vec3& axis) {
    if (depth > enough && length_squared(axis) > 1e-12F) {
      const auto [least, most] = extent_along(one, normalize(axis));
      const auto [other_least, other_most] = extent_along(other, normalize(axis));
      depth = std::min({depth, most - other_least, other_most - least});
    }
  };
  const auto try_features = [&](const Solid& a, const Solid& b) {
    for (const auto& [from, to] : a.edges) {
      const Vec3 edge = a.corners[to] - a.corners[from];
      for (const auto& [start, end] : b.edges) {
        try_axis(cross(edge, b.corners[end] - b.corners[start]));
      }
      for (const Vec3& corner : b.corners) {
        try_axis(cross(edge, cross(edge, corner - a.corners[from])));
      }
    }
  };
  try_axis(up);
  std::ranges::for_each(one.normals, try_axis);
  std::ranges::for_each(other.normals, try_axis);
  for (const Vec3& corner : one.corners) {
    for (const Vec3& other_corner : other.corners) {
      try_axis(other_corner - corner);
    }
  }
  if (depth > enough) {
    try_features(one, other);
    try_features(other, one);
  }
  return depth;
}

bool is_pair(const Solid& a, const Solid& b) {
  return a.low.z < b.high.z && b.low.z < a.high.z && a.low.y < b.high.y && b.low.y < a.high.y &&
         (a.motion != b.motion || a.motion == Layout::Motion::awake ||
          a.motion == Layout::Motion::asleep);
}

}  // namespace

float deepest_overlap(const Layout& layout) {
  std::vector<std::vector<Solid>> shapes;
  std::ranges::transform(layout.shapes, std::back_inserter(shapes), solids_of);
  std::vector<Solid> solids;
  for (const Layout::Body& body : layout.bodies) {
    for (const Solid& solid : shapes[body.shape]) {
      solids.push_back(placed(solid, body));
    }
  }
  std::ranges::sort(solids, {}, [](const Solid& solid) { return solid.low.x; });
  float deepest = 0;
  for (auto one = solids.begin(); one != solids.end(); ++one) {
    for (auto other = one + 1; other != solids.end() && other->low.x < one->high.x; ++other) {
      if (is_pair(*one, *other)) {
        deepest = std::max(deepest, depth_between(*one, *other, deepest));
      }
    }
  }
  return deepest;
}

}  // namespace orrery::bench
