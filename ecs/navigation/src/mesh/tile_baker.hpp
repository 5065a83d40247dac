// Bakes one tile with Recast. Slopes are judged here, because Recast would call libm for them.
#pragma once

#include <orrery/physics/detail/level.hpp>

#include "ground/footprint.hpp"
#include "mesh/mesh_tile.hpp"

namespace orrery::navigation::detail {

/// A NavMesh's values, as the baker takes them.
struct BakeSettings {
  explicit BakeSettings(const NavMesh& mesh);

  [[nodiscard]] float tile_side() const { return cell * tile_voxels; }
  /// How far outside a tile its geometry matters, in voxels.
  [[nodiscard]] int border() const { return radius + 3; }
  bool operator==(const BakeSettings&) const = default;

  // A voxel's sides, in metres.
  float cell;
  float rise;
  // In voxels.
  int radius;
  int height;
  int climb;
  /// The least y of a walkable normal.
  float flatness;
};

struct TileSources {
  /// The tile's column and row, from the world's origin.
  int x = 0;
  int z = 0;
  /// What is outside this is not walkable.
  Aabb limits;
  /// In the order of their fingerprints.
  std::vector<const physics::detail::LevelPiece*> pieces;
  std::vector<const Footprint*> obstacles;
};

/// Any number of threads may call it. Throws Error if Recast fails.
MeshTile bake_tile(const BakeSettings& settings, const TileSources& sources,
                   const physics::CollisionWorld& colliders);

}  // namespace orrery::navigation::detail
