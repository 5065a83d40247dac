#include "geometry/quickhull.hpp"

#include <set>

#include <orrery/ecs/error.hpp>

#include "geometry/linear.hpp"

namespace orrery::physics::detail {
namespace {

/// Each coordinate is within 2^19, so a triple product of differences fits.
struct GridPoint {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;

  GridPoint operator-(const GridPoint& p) const { return {x - p.x, y - p.y, z - p.z}; }
  [[nodiscard]] std::int64_t dot(const GridPoint& p) const {
    return (x * p.x) + (y * p.y) + (z * p.z);
  }
  [[nodiscard]] GridPoint cross(const GridPoint& p) const {
    return {(y * p.z) - (z * p.y), (z * p.x) - (x * p.z), (x * p.y) - (y * p.x)};
  }
  [[nodiscard]] double length() const {
    return core::Double3{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)}
        .length();
  }
};

class Quickhull {
 public:
  explicit Quickhull(std::span<const Vec3> points) {
    Aabb bounds;
    for (const Vec3& point : points) {
      bounds = joined(bounds, point);
    }
    const double scale = 0x1p19 / std::max(largest(half_sides(bounds)) * 1.01, 1e-30);
    const core::Double3 centre = (core::widened(bounds.low) + core::widened(bounds.high)) * 0.5;
    for (const Vec3& point : points) {
      const core::Double3 place = (core::widened(point) - centre) * scale;
      points_.push_back({std::llround(place.x), std::llround(place.y), std::llround(place.z)});
    }
    start();
  }

  /// False if no point is outside.
  bool add_furthest() {
    // Of points that are equally high, such as those along an edge, a corner is furthest out.
    const auto furthest = std::ranges::max_element(outside_, {}, [this](const Outsider& outsider) {
      return std::pair(outsider.height, points_[outsider.point].dot(points_[outsider.point]));
    });
    if (furthest == outside_.end()) {
      return false;
    }
    const std::uint32_t apex = furthest->point;
    std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
    for (Facet& facet : facets_) {
      if (facet.alive && volume_over(facet, apex) > 0) {
        facet.alive = false;
        const auto [a, b, c] = facet.corners;
        edges.insert({{a, b}, {b, c}, {c, a}});
      }
    }
    for (const auto& [from, to] : edges) {
      if (!edges.contains({to, from})) {
        add_facet({from, to, apex});
      }
    }
    sort_out();
    return true;
  }

  [[nodiscard]] std::vector<Corners> triangles() const {
    std::vector<Corners> all;
    for (const Facet& facet : facets_) {
      if (facet.alive) {
        all.push_back(facet.corners);
      }
    }
    return all;
  }

 private:
  /// In grid steps: a ten-thousandth of the longest side. A point that is nearer counts as inside.
  static constexpr double thickness = 100;
  static constexpr std::size_t no_facet = ~std::size_t{0};

  struct Facet {
    Corners corners;
    GridPoint normal;
    double area;
    bool alive = true;
  };

  struct Outsider {
    std::uint32_t point;
    std::size_t facet = no_facet;
    double height = 0;
  };

  template <class Measure>
  [[nodiscard]] std::uint32_t furthest_by(const Measure& measure) const {
    const auto found = std::ranges::max_element(points_, {}, [&](const GridPoint& point) {
      return std::pair(measure(point), point.dot(point));
    });
    if (measure(*found) <= thickness) {
      throw Error("its hull is flat: a hull needs a volume, so use a box or a mesh");
    }
    return static_cast<std::uint32_t>(found - points_.begin());
  }

  void start() {
    const std::uint32_t a = furthest_by([](const GridPoint& point) { return point.length(); });
    const GridPoint from = points_[a];
    std::uint32_t b = furthest_by([&](const GridPoint& point) { return (point - from).length(); });
    const GridPoint line = points_[b] - from;
    std::uint32_t c = furthest_by(
        [&](const GridPoint& point) { return line.cross(point - from).length() / line.length(); });
    const GridPoint normal = line.cross(points_[c] - from);
    const std::uint32_t d = furthest_by([&](const GridPoint& point) {
      return std::abs(static_cast<double>(normal.dot(point - from))) / normal.length();
    });
    if (normal.dot(points_[d] - from) > 0) {
      std::swap(b, c);
    }
    for (const Corners& corners : {Corners{a, b, c}, {b, a, d}, {c, b, d}, {a, c, d}}) {
      add_facet(corners);
    }
    for (std::uint32_t point = 0; point < points_.size(); ++point) {
      outside_.push_back({point});
    }
    sort_out();
  }

  void add_facet(const Corners& corners) {
    const auto [a, b, c] = corners;
    const GridPoint normal = (points_[b] - points_[a]).cross(points_[c] - points_[a]);
    facets_.push_back({corners, normal, normal.length()});
  }

  [[nodiscard]] std::int64_t volume_over(const Facet& facet, std::uint32_t point) const {
    return facet.normal.dot(points_[point] - points_[facet.corners[0]]);
  }

  // Gives each point that has lost its facet the one that it is highest over, or drops it.
  void sort_out() {
    for (Outsider& outsider : outside_) {
      if (outsider.facet != no_facet && facets_[outsider.facet].alive) {
        continue;
      }
      outsider = {outsider.point, no_facet, thickness};
      for (std::size_t index = 0; index < facets_.size(); ++index) {
        const Facet& facet = facets_[index];
        const double height =
            facet.alive ? static_cast<double>(volume_over(facet, outsider.point)) / facet.area : 0;
        if (height > outsider.height) {
          outsider = {outsider.point, index, height};
        }
      }
    }
    std::erase_if(outside_, [](const Outsider& outsider) { return outsider.facet == no_facet; });
  }

  std::vector<GridPoint> points_;
  std::vector<Facet> facets_;
  std::vector<Outsider> outside_;
};

}  // namespace

std::vector<Corners> quickhull(std::span<const Vec3> points, std::size_t max_corners) {
  Quickhull hull(points);
  std::size_t corners = 4;
  while (corners < max_corners && hull.add_furthest()) {
    ++corners;
  }
  return hull.triangles();
}

}  // namespace orrery::physics::detail
