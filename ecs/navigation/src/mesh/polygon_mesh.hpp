// A mesh's tiles, joined into one graph of convex polygons. Everything is numbered in the order of
// the tiles, so it is a function of the world, whatever the order in which those were baked.
#pragma once

#include <optional>
#include <span>

#include "ground/flow_field.hpp"
#include "ground/footprint.hpp"
#include "mesh/mesh_tile.hpp"

namespace orrery::navigation::detail {

struct PlacedTile {
  int x;
  int z;
  std::shared_ptr<const MeshTile> baked;
};

class PolygonMesh {
 public:
  /// Its polygon is on its left. One along a tile's side is cut where what is beyond it changes.
  struct Edge {
    Vec2 from;
    Vec2 to;
    std::uint32_t polygon;
    /// It is `none` for a wall.
    std::uint32_t beyond;

    /// How far the point is on its inner side, times its length.
    [[nodiscard]] float depth_of(Vec2 point) const { return cross(to - from, point - from); }
  };

  struct Polygon {
    std::uint32_t first_edge = 0;
    std::uint32_t edges = 0;
    std::uint32_t region = 0;
    bool has_links = false;
    Rect bounds;
    float bottom = infinity;
    float top = -infinity;
    /// Its triangles, and the corner of the tile that they are measured from.
    std::span<const Vec3> surface;
    Vec2 origin;
  };

  /// One way of a NavLink.
  struct Link {
    Entity entity;
    Place from;
    Place to;
  };

  /// The tiles are in the order of z and then x.
  PolygonMesh(std::vector<PlacedTile> tiles, float cell, float headroom);
  /// Takes those whose ends are within `reach` of the mesh. It is called once, before any use.
  void connect(std::span<const PlacedLink> placed, float reach);

  [[nodiscard]] std::span<const Edge> edges_of(std::uint32_t polygon) const {
    return {&edges[polygons[polygon].first_edge], polygons[polygon].edges};
  }
  /// Those that end in the polygon.
  [[nodiscard]] std::span<const Link> links_into(std::uint32_t polygon) const;
  [[nodiscard]] bool contains(std::uint32_t polygon, Vec2 point) const {
    bool inside = true;
    for (const Edge& edge : edges_of(polygon)) {
      inside &= edge.depth_of(point) >= 0;
    }
    return inside;
  }
  [[nodiscard]] Place place_in(std::uint32_t polygon, Vec2 point) const {
    const Polygon& found = polygons[polygon];
    return {from_xz(point, found.bottom == found.top ? found.top : height_on(found, point)),
            polygon};
  }
  /// The point of the polygon that is nearest, and just off its walls.
  [[nodiscard]] Vec2 closest_in(std::uint32_t polygon, Vec2 point) const;
  /// In `region` unless that is `none`. What is over the ground by less than the headroom counts as
  /// nearly on it.
  [[nodiscard]] std::optional<Place> nearest(const Vec3& point, std::uint32_t region) const;
  /// Whether links that go one way lead from one region to the other.
  [[nodiscard]] bool leads(std::uint32_t from_region, std::uint32_t to_region) const;

  /// How far agents keep off the walls, so that rounding never puts them outside.
  static constexpr float skin = 0.004F;

  std::vector<Polygon> polygons;
  std::vector<Edge> edges;
  /// In the order of the polygons that they end in.
  std::vector<Link> links;
  /// The one that has the most area.
  std::uint32_t largest_region = none;

 private:
  struct Tile : PlacedTile {
    std::uint32_t first_polygon;
  };
  struct Seam;

  void add_polygons(const Tile& tile, std::vector<Seam>& seams);
  void add_edges(const Tile& tile, std::span<const Seam> seams);
  void add_seam(const Seam& seam, std::span<const Seam> seams);
  void find_regions(std::span<const Link> both_ways);
  [[nodiscard]] static float height_on(const Polygon& polygon, Vec2 point);
  [[nodiscard]] Vec2 point_of(int x, int z) const {
    return Vec2{static_cast<float>(x), static_cast<float>(z)} * cell_;
  }

  std::vector<Tile> tiles_;
  float cell_;
  float headroom_;
  Rect bounds_;
  /// From one region to another, sorted.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> drops_;
};

}  // namespace orrery::navigation::detail
