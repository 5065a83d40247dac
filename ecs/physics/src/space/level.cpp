#include <orrery/physics/detail/level.hpp>

#include "geometry/fingerprint.hpp"
#include "space/space.hpp"

namespace orrery::physics::detail {
namespace {

void add_round_surface(const Part& part, const Pose& pose, std::vector<Vec3>& corners) {
  constexpr int slices = 16;
  // From pole to pole. The equator is there twice, once for each half.
  constexpr int rings = 10;
  // So that the flat faces do not cut into it by much.
  const float radius = part.radius * 1.02F;
  const auto corner = [&](int ring, int slice) {
    const bool upper = ring < rings / 2;
    const SinCos down = sin_cos(static_cast<float>(upper ? ring : ring - 1) * (pi / (rings - 2)));
    const SinCos round = sin_cos(static_cast<float>(slice % slices) * (2 * pi / slices));
    return pose * (Vec3{down.sin * round.cos, down.cos, down.sin * round.sin} * radius +
                   up * (upper ? part.half_height : -part.half_height));
  };
  for (int ring = 0; ring + 1 < rings; ++ring) {
    for (int slice = 0; slice < slices; ++slice) {
      corners.insert(corners.end(), {corner(ring, slice), corner(ring, slice + 1),
                                     corner(ring + 1, slice), corner(ring, slice + 1),
                                     corner(ring + 1, slice + 1), corner(ring + 1, slice)});
    }
  }
}

void add_hull_surface(const Part& part, const Pose& pose, std::vector<Vec3>& corners) {
  for (const std::vector<std::uint8_t>& face : part.hull->faces) {
    for (std::size_t last = 2; last < face.size(); ++last) {
      for (const std::uint8_t vertex : {face[0], face[last - 1], face[last]}) {
        corners.push_back(pose * times(part.hull->vertices[vertex], part.scale));
      }
    }
  }
}

void add_mesh_surface(const Part& part, const Pose& pose, const Aabb& box,
                      std::vector<Vec3>& corners) {
  const Mat3 back = diagonal(over(splat(1), part.scale)) * matrix_of(pose.rotation).transposed();
  std::vector<std::uint32_t> triangles;
  part.mesh->tree().touching(transformed(shifted(box, -pose.position), back, {}),
                             [&](std::uint32_t triangle) { triangles.push_back(triangle); });
  std::ranges::sort(triangles);
  for (const std::uint32_t triangle : triangles) {
    for (const std::uint32_t vertex : part.mesh->corners(triangle)) {
      corners.push_back(pose * times(part.mesh->vertex(vertex), part.scale));
    }
  }
}

}  // namespace

std::uint64_t level_revision(const CollisionWorld& colliders) {
  return space_of(colliders).level_revision;
}

std::vector<LevelPiece> level_pieces(const CollisionWorld& colliders) {
  std::vector<LevelPiece> pieces;
  space_of(colliders).proxies.each([&](const Proxy& proxy) {
    if (proxy.is_level() && !proxy.trigger && proxy.layers != 0) {
      pieces.push_back(
          {proxy.entity, proxy.has_parent, proxy.layers, proxy.box,
           Fingerprint()
               .add(proxy.shape.fingerprint(), proxy.pose.position, proxy.pose.rotation)
               .value()});
    }
  });
  return pieces;
}

void each_surface(const CollisionWorld& colliders, Entity piece, const Aabb& box,
                  const Vec3& origin, const SurfaceVisitor& visit) {
  const Proxy& proxy = *space_of(colliders).find(piece);
  std::vector<Vec3> corners;
  for (const Part& part : proxy.shape.parts()) {
    if (!touches(part.bounds(proxy.pose), box)) {
      continue;
    }
    const Pose pose = proxy.pose_from(origin) * part.pose;
    corners.clear();
    if (part.mesh != nullptr) {
      add_mesh_surface(part, pose, shifted(box, -origin), corners);
    } else if (part.hull != nullptr) {
      add_hull_surface(part, pose, corners);
    } else {
      add_round_surface(part, pose, corners);
    }
    visit(corners, part.mesh == nullptr);
  }
}

}  // namespace orrery::physics::detail
