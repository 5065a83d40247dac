// The shape of an entity, for collisions and queries. With no RigidBody it is static.
//
//   world.create(Position{}, Collider{.shape = ShapeKind::sphere, .radius = 0.25F});
//
// The shape is in the entity's own frame, so it follows Position, Rotation, Scale and Parent.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

enum class ShapeKind : std::uint8_t {
  box,
  sphere,
  /// It lies along Y.
  capsule,
  /// The convex hull of a glTF or GLB file's vertices.
  hull,
  /// The triangles of a glTF or GLB file, which are solid from both sides.
  mesh,
  /// A square RAW file of 16-bit heights, little-endian, in rows along X from the lowest Z. It
  /// covers -0.5 to 0.5 in X and Z, and 0 to 1 in Y, before `size` scales it.
  height_field,
  /// The entity's ColliderPart buffer.
  compound,
};
ORRERY_ENUM(ShapeKind, box, sphere, capsule, hull, mesh, height_field, compound);

/// An asset that a shape is made from. The shape's kind says how it is read.
struct Geometry {
  explicit Geometry(std::span<const std::byte> /*bytes*/) {}
};

inline constexpr std::uint32_t all_layers = 0xffffffff;

struct Collider {
  ShapeKind shape = ShapeKind::box;
  /// The full sides of a box, or the scale of a shape that is made from an asset.
  Vec3 size{1, 1, 1};
  /// Of a sphere or a capsule. Of Scale it follows the largest part, or for a capsule, of X and Z.
  float radius = 0.5F;
  /// Of a capsule, from tip to tip. One that is shorter than it is wide is a sphere.
  float height = 2;
  /// It moves the shape in the entity's frame.
  Vec3 centre{};
  AssetName<Geometry> asset{};
  /// A pair takes the geometric mean of their frictions, and the larger restitution.
  float friction = 0.5F;
  float restitution = 0;
  /// One bit for each layer that it is in. Two collide if each is in a layer of the other's mask.
  std::uint32_t layers = 1;
  std::uint32_t mask = all_layers;
  /// It reports the bodies and characters that touch it, and stops nothing.
  bool trigger = false;
};
ORRERY_COMPONENT(Collider, replicated, enableable, field(shape), field(size), field(radius),
                 field(height), field(centre), field(asset), field(friction, minimum(0)),
                 field(restitution, minimum(0), maximum(1)), field(layers), field(mask),
                 field(trigger));

/// One box, sphere, capsule or hull of a compound. Its fields are as a Collider's. Scale moves a
/// part's centre exactly, and stretches it along each of its own axes by as much as that axis
/// grows.
struct ColliderPart {
  static constexpr std::size_t max_parts = 256;

  ShapeKind shape = ShapeKind::box;
  Vec3 size{1, 1, 1};
  float radius = 0.5F;
  float height = 2;
  Vec3 centre{};
  Quat rotation{};
  AssetName<Geometry> asset{};
};
ORRERY_COMPONENT(ColliderPart, replicated, buffer(0), field(shape), field(size), field(radius),
                 field(height), field(centre), field(rotation), field(asset));

}  // namespace orrery::physics
