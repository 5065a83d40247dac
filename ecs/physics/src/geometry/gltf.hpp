// Reads the triangles of a glTF or GLB file's default scene, each moved by its nodes' transforms.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <orrery/ecs/math.hpp>

namespace orrery::physics::detail {

using Corners = std::array<std::uint32_t, 3>;

struct TriangleSoup {
  static constexpr std::size_t max_triangles = std::size_t{1} << 23;
  static constexpr std::size_t max_vertices = 3 * max_triangles;
  /// In metres, from the origin along any axis.
  static constexpr float max_coordinate = 1e6;

  std::vector<Vec3> vertices;
  std::vector<Corners> triangles;
};

/// It opens no file. Throws Error, with what is wrong.
TriangleSoup read_gltf(std::span<const std::byte> bytes);

}  // namespace orrery::physics::detail
