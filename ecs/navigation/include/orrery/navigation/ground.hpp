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

namespace detail {
class MeshBuilder;
}

/// The asset that a NavGrid names: a .map file in the format of the Moving AI Lab.
struct GridMap {
  /// Parses the file. Throws Error, with the line of the first mistake.
  explicit GridMap(std::span<const std::byte> bytes);

  /// The number of cells along x.
  int columns = 0;
  /// The number of cells along z.
  int rows = 0;
  /// Whether each cell can be walked on, at the index `row * columns + column`.
  std::vector<bool> walkable;
};

/// A replicated singleton that gives the world flat ground of square cells. Column c and row r
/// cover x from c and z from r, counted in cells from the entity's Position.
struct NavGrid {
  /// The most columns, and the most rows, that a grid can have.
  static constexpr int max_side = 4096;

  /// The map of the walls. Leave it empty for a grid that is all walkable.
  AssetName<GridMap> asset{};
  /// The side of a cell, from 0.05 to 1000 metres.
  float cell = 1;
  /// The number of cells along x, for a grid with no asset.
  int columns = 0;
  /// The number of cells along z, for a grid with no asset.
  int rows = 0;
};
ORRERY_COMPONENT(NavGrid, singleton, replicated, field(asset), field(cell),
                 field(columns, minimum(0)), field(rows, minimum(0)));

/// The asset that NavMesh::baked names: a file that `orrery-server bake` wrote.
class BakedMeshes {
 public:
  /// Reads the file. Throws Error if `bake` did not write it, or it is damaged.
  explicit BakedMeshes(std::span<const std::byte> bytes);

 private:
  friend detail::MeshBuilder;
  struct Tiles;

  std::shared_ptr<const Tiles> tiles_;
};

/// A component that bakes ground from physics' static colliders, for agents of one size. An agent
/// takes the mesh with the least radius that is no less than its own, or else the widest.
struct NavMesh {
  /// The most entities with a NavMesh that a world can have.
  static constexpr std::size_t max_meshes = 8;

  /// The radius of the agents that the mesh is for, in metres.
  float radius = 0.25F;
  /// The headroom that the agents need, in metres.
  float height = 1.8F;
  /// The highest step that the agents can climb, in metres.
  float step_height = 0.35F;
  /// The steepest slope that the agents can walk on, in radians.
  float max_slope = to_radians(50);
  /// The side of the voxels that the mesh is baked with, in metres. At 0 it is half the radius.
  float cell = 0;
  /// Only colliders in one of these layers are baked.
  std::uint32_t mask = 0xffffffff;
  /// The sides of a box about the entity's Position, to which baking is limited. Zero means no
  /// limit.
  Vec3 size{};
  /// Tiles that were baked ahead. They save time, and change no result.
  AssetName<BakedMeshes> baked{};
};
ORRERY_COMPONENT(NavMesh, field(radius), field(height), field(step_height), field(max_slope),
                 field(cell), field(mask), field(size), field(baked));

/// A replicated, enableable component: an upright box or cylinder that agents walk round. It works
/// on a grid or a mesh, but not on the open plane. It is in its entity's frame, so it follows
/// Position, Rotation, Scale and Parent.
struct NavObstacle {
  /// The full lengths of the box's sides, in metres.
  Vec3 size{1, 1, 1};
  /// The box's centre, relative to the entity.
  Vec3 centre{};
  /// If true, the obstacle is the cylinder that fits in the box.
  bool round = false;
};
ORRERY_COMPONENT(NavObstacle, replicated, enableable, field(size, minimum(0)), field(centre),
                 field(round));

/// An enableable component that joins two points of a mesh, as a jump, a ladder or a door does. The
/// points are in the entity's frame, and each must be within a metre plus an agent's radius of the
/// mesh.
struct NavLink {
  Vec3 from{};          ///< The point where agents enter the link.
  Vec3 to{};            ///< The point where agents leave the link.
  bool two_way = true;  ///< If true, agents may also cross from `to` to `from`.
};
ORRERY_COMPONENT(NavLink, enableable, field(from), field(to), field(two_way));

}  // namespace orrery::navigation
