// Joins the tiles. mesh_lookup.cpp has what is then asked of them.
#include "mesh/polygon_mesh.hpp"

#include "ground/disjoint_sets.hpp"

namespace orrery::navigation::detail {

/// An edge that lies along a tile's side, in voxels from the world's origin.
struct PolygonMesh::Seam {
  bool along_x;
  /// Its z if it runs along x, or else its x.
  int line;
  /// It runs from `low` to `high`. One that it can meet runs the other way.
  bool rising;
  int low;
  int high;
  std::uint32_t polygon;

  /// Nothing if the edge is not on a side.
  static std::optional<Seam> of(const PlacedTile& tile, TileCorner from, TileCorner to,
                                std::uint32_t polygon) {
    const bool along_x = from.z == to.z;
    const int line = along_x ? from.z : from.x;
    if (from.beyond != TileCorner::outside || along_x == (from.x == to.x) ||
        line % tile_voxels != 0) {
      return std::nullopt;
    }
    const int start = (along_x ? tile.x : tile.z) * tile_voxels;
    const int a = start + (along_x ? from.x : from.z);
    const int b = start + (along_x ? to.x : to.z);
    return Seam{along_x,        ((along_x ? tile.z : tile.x) * tile_voxels) + line,
                a < b,          std::min(a, b),
                std::max(a, b), polygon};
  }

  auto operator<=>(const Seam&) const = default;
};

namespace {

/// Calls `visit(from, to, polygon)` for each edge, with the polygon's number in the tile.
template <class Visit>
void each_edge(const MeshTile& tile, const Visit& visit) {
  std::span<const TileCorner> corners = tile.corners;
  for (std::uint32_t number = 0; const TilePolygon& polygon : tile.polygons) {
    for (std::size_t index = 0; index < polygon.corners; ++index) {
      visit(corners[index], corners[(index + 1) % polygon.corners], number);
    }
    corners = corners.subspan(polygon.corners);
    ++number;
  }
}

}  // namespace

PolygonMesh::PolygonMesh(std::vector<PlacedTile> tiles, float cell, float headroom)
    : cell_(cell), headroom_(headroom) {
  std::vector<Seam> seams;
  for (PlacedTile& tile : tiles) {
    if (!tile.baked->polygons.empty()) {
      tiles_.push_back({std::move(tile), static_cast<std::uint32_t>(polygons.size())});
      add_polygons(tiles_.back(), seams);
    }
  }
  std::ranges::sort(seams);
  for (const Tile& tile : tiles_) {
    add_edges(tile, seams);
  }
}

void PolygonMesh::add_polygons(const Tile& tile, std::vector<Seam>& seams) {
  const int x = tile.x * tile_voxels;
  const int z = tile.z * tile_voxels;
  std::span<const Vec3> surface = tile.baked->surface;
  for (const TilePolygon& baked : tile.baked->polygons) {
    Polygon& polygon = polygons.emplace_back();
    polygon.origin = point_of(x, z);
    polygon.surface = surface.first(std::size_t{3} * baked.triangles);
    surface = surface.subspan(polygon.surface.size());
    for (const Vec3& corner : polygon.surface) {
      polygon.bottom = std::min(polygon.bottom, corner.y);
      polygon.top = std::max(polygon.top, corner.y);
    }
  }
  each_edge(*tile.baked, [&](TileCorner from, TileCorner to, std::uint32_t number) {
    polygons[tile.first_polygon + number].bounds.take_in(point_of(x + from.x, z + from.z));
    if (const auto seam = Seam::of(tile, from, to, tile.first_polygon + number)) {
      seams.push_back(*seam);
    }
  });
  bounds_.take_in(point_of(x, z));
  bounds_.take_in(point_of(x + tile_voxels, z + tile_voxels));
}

void PolygonMesh::add_edges(const Tile& tile, std::span<const Seam> seams) {
  const int x = tile.x * tile_voxels;
  const int z = tile.z * tile_voxels;
  each_edge(*tile.baked, [&](TileCorner from, TileCorner to, std::uint32_t number) {
    const std::uint32_t own = tile.first_polygon + number;
    Polygon& polygon = polygons[own];
    if (polygon.edges == 0) {
      polygon.first_edge = static_cast<std::uint32_t>(edges.size());
    }
    if (const auto seam = Seam::of(tile, from, to, own)) {
      add_seam(*seam, seams);
    } else {
      edges.push_back(
          {point_of(x + from.x, z + from.z), point_of(x + to.x, z + to.z), own,
           from.beyond != TileCorner::outside ? tile.first_polygon + from.beyond : none});
    }
    polygon.edges = static_cast<std::uint32_t>(edges.size()) - polygon.first_edge;
  });
}

void PolygonMesh::add_seam(const Seam& seam, std::span<const Seam> seams) {
  const auto point_at = [&](int along) {
    return seam.along_x ? point_of(along, seam.line) : point_of(seam.line, along);
  };
  int done = seam.low;
  const auto add_up_to = [&](int end, std::uint32_t beyond) {
    if (end > done) {
      edges.push_back({point_at(seam.rising ? done : end), point_at(seam.rising ? end : done),
                       seam.polygon, beyond});
      done = end;
    }
  };
  const Seam first{seam.along_x, seam.line, !seam.rising, seam.low - tile_voxels, 0, 0};
  const Seam last{seam.along_x, seam.line, !seam.rising, seam.high, 0, 0};
  for (auto other = std::ranges::lower_bound(seams, first); other != seams.end() && *other < last;
       ++other) {
    const int low = std::max(other->low, seam.low);
    const int high = std::min(other->high, seam.high);
    const Vec2 middle = (point_at(low) + point_at(high)) / 2;
    // The mesh stops short of a ledge, so two edges that meet are one floor, or a storey apart.
    if (low < high && std::abs(place_in(seam.polygon, middle).point.y -
                               place_in(other->polygon, middle).point.y) < headroom_ / 2) {
      add_up_to(low, none);
      add_up_to(high, other->polygon);
    }
  }
  add_up_to(seam.high, none);
}

void PolygonMesh::connect(std::span<const PlacedLink> placed, float reach) {
  std::vector<Link> both_ways;
  for (const PlacedLink& link : placed) {
    const std::optional<Place> from = nearest(link.from, none);
    const std::optional<Place> to = nearest(link.to, none);
    if (from && to && distance(from->point, link.from) <= reach &&
        distance(to->point, link.to) <= reach) {
      links.push_back({link.entity, *from, *to});
      if (link.two_way) {
        both_ways.push_back(links.back());
        links.push_back({link.entity, *to, *from});
      }
    }
  }
  std::ranges::sort(links, {}, [](const Link& link) {
    return std::tuple(link.to.node, link.entity, link.to.point.x, link.to.point.z);
  });
  find_regions(both_ways);
  for (const Link& link : links) {
    polygons[link.to.node].has_links = true;
    if (polygons[link.from.node].region != polygons[link.to.node].region) {
      drops_.emplace_back(polygons[link.from.node].region, polygons[link.to.node].region);
    }
  }
  std::ranges::sort(drops_);
}

void PolygonMesh::find_regions(std::span<const Link> both_ways) {
  DisjointSets sets(polygons.size());
  for (const Edge& edge : edges) {
    if (edge.beyond < edge.polygon) {
      sets.join(edge.polygon, edge.beyond);
    }
  }
  for (const Link& link : both_ways) {
    sets.join(link.from.node, link.to.node);
  }
  std::vector<float> areas(polygons.size());
  for (const Edge& edge : edges) {
    Polygon& polygon = polygons[edge.polygon];
    polygon.region = sets.find(edge.polygon);
    areas[polygon.region] += edge.depth_of(polygon.origin);
  }
  if (!areas.empty()) {
    largest_region = static_cast<std::uint32_t>(std::ranges::max_element(areas) - areas.begin());
  }
}

}  // namespace orrery::navigation::detail
