// The level: the colliders that do not move, as triangles. Navigation bakes its meshes from it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <orrery/physics/collision_world.hpp>

namespace orrery::physics::detail {

/// A solid collider that has neither a RigidBody nor a Character.
struct LevelPiece {
  Entity entity{};
  bool has_parent = false;
  std::uint32_t layers = 0;
  Aabb box{};
  /// Of its shape and its pose.
  std::uint64_t fingerprint = 0;
};

/// It grows whenever a piece comes, goes, changes, or gains or loses a component.
std::uint64_t level_revision(const CollisionWorld& colliders);
std::vector<LevelPiece> level_pieces(const CollisionWorld& colliders);

/// Takes three corners for each triangle of a part, and whether they enclose a convex solid.
using SurfaceVisitor = std::function<void(std::span<const Vec3> corners, bool convex)>;
/// Visits each part of a piece that touches the box. Of a mesh it gives only the triangles that do.
/// Corners are measured from `origin`. Any number of threads may call it.
void each_surface(const CollisionWorld& colliders, Entity piece, const Aabb& box,
                  const Vec3& origin, const SurfaceVisitor& visit);

}  // namespace orrery::physics::detail
