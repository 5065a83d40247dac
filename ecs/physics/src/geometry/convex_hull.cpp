#include "geometry/convex_hull.hpp"

#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "geometry/fingerprint.hpp"
#include "geometry/quickhull.hpp"

namespace orrery::physics::detail {
namespace {

using core::Double3;
using core::widened;

// Keeps only the points that the triangles name, and renumbers those.
std::vector<Vec3> take_corners(std::span<const Vec3> points, std::vector<Corners>& triangles) {
  std::vector<Vec3> kept;
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (Corners& corners : triangles) {
    for (std::uint32_t& corner : corners) {
      const auto [entry, fresh] = numbers.emplace(corner, kept.size());
      if (fresh) {
        kept.push_back(points[corner]);
      }
      corner = entry->second;
    }
  }
  return kept;
}

// Twice its area long.
Double3 area_normal(std::span<const Vec3> vertices, const Corners& corners) {
  const Double3 first = widened(vertices[corners[0]]);
  return (widened(vertices[corners[1]]) - first).cross(widened(vertices[corners[2]]) - first);
}

MassSpread spread_of(std::span<const Vec3> vertices, std::span<const Corners> triangles) {
  const Vec3 apex = vertices[0];
  float volume = 0;
  Vec3 moment;
  Mat3 second = diagonal({});
  for (const Corners& corners : triangles) {
    const Vec3 a = vertices[corners[0]] - apex;
    const Vec3 b = vertices[corners[1]] - apex;
    const Vec3 c = vertices[corners[2]] - apex;
    const Vec3 sum = a + b + c;
    const float own = dot(a, cross(b, c)) / 6;
    volume += own;
    moment += sum * (own / 4);
    second = second + (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (own / 20);
  }
  const Vec3 centre = moment / volume;
  return {volume, apex + centre, (second * (1 / volume)) + outer(-centre, centre)};
}

// The outline of points that lie nearly in one plane, anticlockwise about its normal.
std::vector<std::uint8_t> outline(std::span<const Vec3> vertices,
                                  const std::set<std::uint32_t>& members, const Vec3& normal) {
  const Double3 across = widened(perpendicular(normal));
  const Double3 upwards = widened(normal).cross(across);
  using Point = std::tuple<double, double, std::uint8_t>;
  std::vector<Point> points;
  for (const std::uint32_t member : members) {
    const Double3 place = widened(vertices[member]);
    points.emplace_back(place.dot(across), place.dot(upwards), member);
  }
  std::ranges::sort(points);
  const auto turns_left = [](const Point& a, const Point& b, const Point& c) {
    using std::get;
    return (get<0>(b) - get<0>(a)) * (get<1>(c) - get<1>(a)) >
           (get<1>(b) - get<1>(a)) * (get<0>(c) - get<0>(a));
  };
  std::vector<std::uint8_t> loop;
  for (int half = 0; half < 2; ++half) {
    std::vector<Point> chain;
    for (const Point& point : points) {
      while (chain.size() >= 2 && !turns_left(chain[chain.size() - 2], chain.back(), point)) {
        chain.pop_back();
      }
      chain.push_back(point);
    }
    chain.pop_back();
    for (const Point& point : chain) {
      loop.push_back(std::get<2>(point));
    }
    std::ranges::reverse(points);
  }
  return loop;
}

// Makes one face of all the triangles that lie in the plane of a larger one. Returns each
// triangle's face.
std::vector<std::size_t> merge_faces(ConvexHull& hull, std::span<const Corners> triangles,
                                     std::vector<Vec3>& normals) {
  std::vector<std::size_t> order(triangles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    return std::pair(-area_normal(hull.vertices, triangles[index]).length(), index);
  });
  const float flatness = 2e-4F * largest(half_sides(hull.bounds));
  std::vector<std::size_t> faces(triangles.size(), triangles.size());
  for (const std::size_t seed : order) {
    if (faces[seed] != triangles.size()) {
      continue;
    }
    const Vec3 normal = core::direction_or(area_normal(hull.vertices, triangles[seed]), up);
    const auto is_level = [&](std::uint32_t corner) {
      return std::abs(dot(normal, hull.vertices[corner] - hull.vertices[triangles[seed][0]])) <=
             flatness;
    };
    std::set<std::uint32_t> members;
    for (std::size_t index = 0; index < triangles.size(); ++index) {
      const Corners& corners = triangles[index];
      if (index == seed ||
          (faces[index] == triangles.size() && std::ranges::all_of(corners, is_level) &&
           area_normal(hull.vertices, corners).dot(widened(normal)) > 0)) {
        faces[index] = normals.size();
        members.insert(corners.begin(), corners.end());
      }
    }
    normals.push_back(normal);
    hull.faces.push_back(outline(hull.vertices, members, normal));
  }
  return faces;
}

std::vector<Topology::Edge> edges_between(std::span<const Corners> triangles,
                                          std::span<const std::size_t> faces) {
  // By a directed edge: its triangle's face and third corner.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::size_t, std::uint32_t>> sides;
  for (std::size_t index = 0; index < triangles.size(); ++index) {
    const auto [a, b, c] = triangles[index];
    sides.insert(
        {{{a, b}, {faces[index], c}}, {{b, c}, {faces[index], a}}, {{c, a}, {faces[index], b}}});
  }
  const auto small = [](std::uint32_t vertex) { return static_cast<std::uint8_t>(vertex); };
  std::vector<Topology::Edge> edges;
  for (const auto& [ends, left] : sides) {
    const auto& right = sides.at({ends.second, ends.first});
    if (ends.first < ends.second && left.first != right.first) {
      edges.push_back(
          {small(ends.first), small(ends.second), small(left.second), small(right.second)});
    }
  }
  return edges;
}

}  // namespace

ConvexHull::ConvexHull(std::span<const Vec3> points) {
  std::vector<Corners> triangles = quickhull(points, max_vertices);
  vertices = take_corners(points, triangles);
  Fingerprint print;
  for (const Vec3& vertex : vertices) {
    bounds = joined(bounds, vertex);
    print.add(vertex);
  }
  fingerprint = print.value();
  spread = spread_of(vertices, triangles);

  std::vector<Vec3> normals;
  edges = edges_between(triangles, merge_faces(*this, triangles, normals));
  planes.resize((normals.size() + 3) / 4);
  for (std::size_t lane = 0; lane < 4 * planes.size(); ++lane) {
    const Vec3& normal = normals[std::min(lane, normals.size() - 1)];
    const float offset = dot(normal, support(normal));
    planes[lane / 4].normal.set(lane % 4, normal);
    planes[lane / 4].offset[lane % 4] = offset;
    inner_radius = std::min(inner_radius, offset - dot(normal, spread.centre));
  }
}

const ConvexHull& ConvexHull::cube() {
  static const ConvexHull hull = [] {
    std::vector<Vec3> corners;
    for (unsigned corner = 0; corner < 8; ++corner) {
      const auto side = [corner](unsigned bit) { return (corner & bit) != 0 ? 0.5F : -0.5F; };
      corners.push_back({side(1), side(2), side(4)});
    }
    ConvexHull made(corners);
    // Rounding would leave it a little off centre.
    made.spread = {1, {}, diagonal(splat(1.F / 12))};
    return made;
  }();
  return hull;
}

}  // namespace orrery::physics::detail
