// What agents walk on: a grid, or else meshes, or else an open plane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::navigation {

/// An asset: a Moving AI .map file.
struct GridMap {
  /// Throws Error, with the line of the first mistake.
  explicit GridMap(std::span<const std::byte> bytes);

  int columns = 0;
  int rows = 0;
  /// Row by row.
  std::vector<bool> walkable;
};

/// Flat ground of square cells. Column c and row r cover x from c and z from r, in cells from its
/// entity's Position.
struct NavGrid {
  static constexpr int max_side = 4096;

  AssetName<GridMap> asset{};
  /// In metres.
  float cell = 1;
  /// Of a grid with no asset, which is all walkable.
  int columns = 0;
  int rows = 0;
};
ORRERY_COMPONENT(NavGrid, singleton, replicated, field(asset), field(cell),
                 field(columns, minimum(0)), field(rows, minimum(0)));

/// An asset: what `orrery-server bake` wrote.
struct BakedMeshes {
  /// Throws Error if it is anything else.
  explicit BakedMeshes(std::span<const std::byte> bytes);

  struct Tiles;
  std::shared_ptr<const Tiles> tiles;
};

/// Ground that is baked from physics' static colliders, for agents of one size. An agent takes the
/// mesh with the least radius that is no less than its own, or else the widest.
struct NavMesh {
  static constexpr std::size_t max_meshes = 8;

  float radius = 0.25F;
  /// The headroom that they need.
  float height = 1.8F;
  float step_height = 0.35F;
  /// In radians.
  float max_slope = to_radians(50);
  /// The side of the voxels that it is baked with. At 0 it is half the radius.
  float cell = 0;
  /// The layers of the colliders that count.
  std::uint32_t mask = 0xffffffff;
  /// Unless it is zero, the sides of a box about its entity's Position. Only that is baked.
  Vec3 size{};
  /// Tiles that were baked ahead. They save time, and change no result.
  AssetName<BakedMeshes> baked{};
};
ORRERY_COMPONENT(NavMesh, field(radius), field(height), field(step_height), field(max_slope),
                 field(cell), field(mask), field(size), field(baked));

/// An upright box or cylinder that agents walk round, on any ground but the open plane. It is in
/// its entity's frame, so it follows Position, Rotation, Scale and Parent.
struct NavObstacle {
  /// Its full sides.
  Vec3 size{1, 1, 1};
  Vec3 centre{};
  /// It is the cylinder that fits in the box.
  bool round = false;
};
ORRERY_COMPONENT(NavObstacle, replicated, enableable, field(size, minimum(0)), field(centre),
                 field(round));

/// A way between two points of a mesh that is not walked: a jump, a ladder, a door. They are in its
/// entity's frame, and each must be within a metre and an agent's radius of the mesh.
struct NavLink {
  Vec3 from{};
  Vec3 to{};
  bool two_way = true;
};
ORRERY_COMPONENT(NavLink, enableable, field(from), field(to), field(two_way));

}  // namespace orrery::navigation
