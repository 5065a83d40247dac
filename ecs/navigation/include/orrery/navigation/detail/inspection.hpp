// What the server's own tools get from navigation: the ground and paths to draw, and the bake.
// Call these between ticks. They change nothing in the world.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <orrery/navigation/navigator.hpp>

namespace orrery::navigation::detail {

struct GridPicture {
  Vec3 origin{};
  float cell = 1;
  int columns = 0;
  int rows = 0;
  /// Row by row, with obstacles. NavCosts::wall is a wall.
  std::vector<std::uint8_t> costs;
};

struct MeshPicture {
  struct Link {
    Vec3 from;
    Vec3 to;
  };

  float radius = 0;
  /// Three corners for each triangle of its surface.
  std::vector<Vec3> triangles;
  /// Two ends for each edge that is a wall.
  std::vector<Vec3> walls;
  /// One for each way that a link can be taken.
  std::vector<Link> links;
};

struct GroundPicture {
  std::optional<GridPicture> grid;
  std::vector<MeshPicture> meshes;
};

/// Whether the world has the module. The rest may be called only if it does.
[[nodiscard]] bool navigates(const World& world);
/// It differs whenever the picture does, and is quick.
[[nodiscard]] std::uint64_t ground_fingerprint(World& world);
[[nodiscard]] GroundPicture picture_of_ground(World& world);
/// From the agent to its goal. It is empty unless the entity is an agent that is on its way.
[[nodiscard]] std::vector<PathPoint> path_of(World& world, Entity agent);

struct Bake {
  /// For a BakedMeshes.
  std::string bytes;
  std::size_t tiles = 0;
  std::size_t polygons = 0;
};
/// Throws Error if the world has no mesh, or one cannot be baked.
[[nodiscard]] Bake bake_meshes(World& world);

/// What a world's navigation has done since it was loaded.
struct WorkDone {
  std::uint64_t searches = 0;
  std::uint64_t nodes = 0;
  std::uint64_t fields = 0;
  std::uint64_t tiles = 0;
};
[[nodiscard]] WorkDone work_done(World& world);

/// Whether this is the component in which an agent keeps its plan, which holds only in its world.
bool is_plan(const ComponentType& type);

}  // namespace orrery::navigation::detail
