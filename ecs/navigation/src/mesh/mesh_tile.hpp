// One square of a mesh, as Recast baked it. It knows nothing of its neighbours, so it can be baked,
// kept and replaced by itself.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <orrery/navigation/ground.hpp>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

/// In voxels.
inline constexpr int tile_voxels = 96;

/// A polygon's corner, and the edge that starts at it.
struct TileCorner {
  /// No polygon of this tile is beyond the edge.
  static constexpr std::uint16_t outside = 0xffff;

  std::uint8_t x = 0;
  std::uint8_t z = 0;
  std::uint16_t beyond = outside;
};
ORRERY_STRUCT(TileCorner, field(x), field(z), field(beyond));

/// How many of the tile's corners and triangles are the next polygon's.
struct TilePolygon {
  std::uint16_t corners = 0;
  std::uint16_t triangles = 0;
};
ORRERY_STRUCT(TilePolygon, field(corners), field(triangles));

/// Polygons are convex, with the inside on the left of each edge.
struct MeshTile {
  std::vector<TilePolygon> polygons;
  std::vector<TileCorner> corners;
  /// Three corners for each triangle that gives heights. Their x and z are from the tile's corner.
  std::vector<Vec3> surface;
};

/// By the fingerprint of all that each was baked from.
using TilesByFingerprint = std::map<std::uint64_t, std::shared_ptr<const MeshTile>>;

/// What a BakedMeshes reads.
std::string write_tiles(const TilesByFingerprint& tiles);

}  // namespace orrery::navigation::detail

struct orrery::navigation::BakedMeshes::Tiles : orrery::navigation::detail::TilesByFingerprint {};
