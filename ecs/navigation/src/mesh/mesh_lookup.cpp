// What is asked of a PolygonMesh: heights, nearest points, and which regions lead to which.
#include <set>

#include "mesh/polygon_mesh.hpp"

namespace orrery::navigation::detail {

std::span<const PolygonMesh::Link> PolygonMesh::links_into(std::uint32_t polygon) const {
  if (!polygons[polygon].has_links) {
    return {};
  }
  return std::ranges::equal_range(links, polygon, {},
                                  [](const Link& link) { return link.to.node; });
}

float PolygonMesh::height_on(const Polygon& polygon, Vec2 point) {
  const Vec2 local = point - polygon.origin;
  float height = polygon.top;
  float best = -infinity;
  for (std::size_t first = 0; first < polygon.surface.size() && best < 0; first += 3) {
    const Vec3& a = polygon.surface[first];
    const Vec3 b = polygon.surface[first + 1] - a;
    const Vec3 c = polygon.surface[first + 2] - a;
    const float area = cross(to_xz(b), to_xz(c));
    if (std::abs(area) < 1e-7F) {
      continue;
    }
    const float of_b = cross(local - to_xz(a), to_xz(c)) / area;
    const float of_c = cross(to_xz(b), local - to_xz(a)) / area;
    // It is negative outside the triangle, as rounding can put a point outside all of them.
    if (const float inside = std::min({of_b, of_c, 1 - of_b - of_c}); inside > best) {
      best = inside;
      height = a.y + (b.y * of_b) + (c.y * of_c);
    }
  }
  return std::clamp(height, polygon.bottom, polygon.top);
}

Vec2 PolygonMesh::closest_in(std::uint32_t polygon, Vec2 point) const {
  const std::span<const Edge> around = edges_of(polygon);
  const auto near_wall = [&](const Edge& edge) {
    return edge.beyond == none &&
           distance_squared(point, closest_on_segment(point, edge.from, edge.to)) <
               squared(skin / 8);
  };
  if (contains(polygon, point) && std::ranges::none_of(around, near_wall)) {
    return point;
  }
  Vec2 closest;
  Vec2 inwards;
  float least = infinity;
  for (const Edge& edge : around) {
    const Vec2 candidate = closest_on_segment(point, edge.from, edge.to);
    if (const float away = distance_squared(point, candidate); away < least) {
      least = away;
      closest = candidate;
      inwards = normalize_or(perpendicular(edge.to - edge.from));
    }
  }
  if (contains(polygon, closest + (inwards * skin))) {
    return closest + (inwards * skin);
  }
  Vec2 to_middle;
  for (const Edge& edge : around) {
    to_middle += (edge.from - closest) / static_cast<float>(around.size());
  }
  return closest + clamp_length(to_middle, 4 * skin);
}

std::optional<Place> PolygonMesh::nearest(const Vec3& point, std::uint32_t region) const {
  const auto vertical = [&](float above) {
    return squared(above < 0 ? above : above - (0.8F * std::min(above, headroom_)));
  };
  std::optional<Place> best;
  float least = infinity;
  const auto visit = [&](const Tile& tile) {
    for (std::uint32_t number = 0; number < tile.baked->polygons.size(); ++number) {
      const std::uint32_t index = tile.first_polygon + number;
      const Polygon& polygon = polygons[index];
      if ((region != none && polygon.region != region) ||
          polygon.bounds.distance_squared(to_xz(point)) +
                  vertical(point.y - std::clamp(point.y, polygon.bottom, polygon.top)) >=
              least) {
        continue;
      }
      const Place place = place_in(index, closest_in(index, to_xz(point)));
      const float away =
          distance_squared(to_xz(point), to_xz(place.point)) + vertical(point.y - place.point.y);
      if (away < least) {
        least = away;
        best = place;
      }
    }
  };

  const float side = cell_ * tile_voxels;
  const auto tile_at = [&](float value, float low, float high) {
    return floor_of(std::clamp(value, low, high) / side);
  };
  const auto order = [](const Tile& tile) { return std::pair(tile.z, tile.x); };
  // Ever wider squares, until nothing outside one could be nearer.
  for (float reach = 0.1F; !tiles_.empty();
       reach = best ? square_root(least) * 1.001F : 4 * reach) {
    const Rect square = Rect{to_xz(point), to_xz(point)}.grown(reach);
    const int left = tile_at(square.low.x, bounds_.low.x, bounds_.high.x);
    const int right = tile_at(square.high.x, bounds_.low.x, bounds_.high.x);
    const int last = tile_at(square.high.y, bounds_.low.y, bounds_.high.y);
    for (int z = tile_at(square.low.y, bounds_.low.y, bounds_.high.y); z <= last; ++z) {
      for (auto tile = std::ranges::lower_bound(tiles_, std::pair(z, left), {}, order);
           tile != tiles_.end() && order(*tile) <= std::pair(z, right); ++tile) {
        visit(*tile);
      }
    }
    if (least <= squared(reach) || reach > 4 * max_coordinate) {
      break;
    }
  }
  return best;
}

bool PolygonMesh::leads(std::uint32_t from_region, std::uint32_t to_region) const {
  if (from_region == to_region || drops_.empty()) {
    return from_region == to_region;
  }
  std::set<std::uint32_t> seen{from_region};
  for (std::vector<std::uint32_t> waiting{from_region}; !waiting.empty();) {
    const std::uint32_t region = waiting.back();
    waiting.pop_back();
    for (auto drop = std::ranges::lower_bound(drops_, std::pair(region, 0U));
         drop != drops_.end() && drop->first == region; ++drop) {
      if (seen.insert(drop->second).second) {
        waiting.push_back(drop->second);
      }
    }
  }
  return seen.contains(to_region);
}

}  // namespace orrery::navigation::detail
