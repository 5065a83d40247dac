// Keeps one NavMesh up to date. A tile is known by a fingerprint of all that it is baked from, so
// it is baked only if neither this, nor its last bake, nor the asset has that.
#pragma once

#include <orrery/ecs/job_pool.hpp>

#include "mesh/mesh_ground.hpp"
#include "mesh/tile_baker.hpp"

namespace orrery::navigation::detail {

struct MeshSources {
  NavMesh settings;
  Vec3 centre;
  /// Null if there is no asset.
  const BakedMeshes* ahead;
  /// In the order of their fingerprints.
  std::span<const physics::detail::LevelPiece> pieces;
  std::span<const Footprint> obstacles;
  std::span<const PlacedLink> links;
};

class MeshBuilder {
 public:
  static constexpr std::size_t max_tiles = 65'536;

  struct Outcome {
    std::size_t tiles = 0;
    std::size_t baked = 0;
    /// Why some or all of it is not walkable. It is empty if nothing is wrong.
    std::string fault;
  };

  /// With no pool it bakes on this thread.
  Outcome update(const MeshSources& sources, const physics::CollisionWorld* colliders,
                 JobPool* pool);
  void list_patches(std::vector<Patch>& patches) const;
  void list_tiles(TilesByFingerprint& tiles) const;

  [[nodiscard]] const MeshGround& ground() const { return *ground_; }
  [[nodiscard]] float radius() const { return radius_; }

 private:
  struct Version {
    std::uint64_t fingerprint = 0;
    std::shared_ptr<const MeshTile> baked;
    std::string fault;
  };
  struct Tile {
    Version current;
    /// So that a door costs nothing the second time.
    Version last;
  };
  /// By z and then x.
  using Key = std::pair<int, int>;

  std::map<Key, Tile> tiles_;
  std::vector<Patch> patches_;
  std::unique_ptr<MeshGround> ground_;
  float radius_ = 0;
};

}  // namespace orrery::navigation::detail
