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

/// The kind of a Collider's shape, which decides the fields that it uses.
enum class ShapeKind : std::uint8_t {
  /// A box whose full sides are `size`.
  box,
  /// A sphere of `radius`.
  sphere,
  /// A capsule of `radius` and `height`, which lies along Y.
  capsule,
  /// The convex hull of a glTF or GLB file's vertices.
  hull,
  /// The triangles of a glTF or GLB file, which are solid from both sides. It cannot be dynamic.
  mesh,
  /// Terrain from a square RAW file of 16-bit heights, little-endian, in rows along X from the
  /// lowest Z. It covers -0.5 to 0.5 in X and Z, and 0 to 1 in Y, before `size` scales it. It
  /// cannot be dynamic.
  height_field,
  /// The shapes in the entity's ColliderPart buffer.
  compound,
};
ORRERY_ENUM(ShapeKind, box, sphere, capsule, hull, mesh, height_field, compound);

/// The type of the assets that a Collider names. The shape's kind says how the file is read.
struct Geometry {
  /// Accepts any bytes, because physics checks them when it builds the shape.
  explicit Geometry(std::span<const std::byte> /*bytes*/) {}
};

/// A mask that has all 32 collision layers.
inline constexpr std::uint32_t all_layers = 0xffffffff;

/// A replicated, enableable component that gives an entity a solid shape. Switching it off takes
/// the entity out of collisions and queries.
struct Collider {
  /// The kind of shape.
  ShapeKind shape = ShapeKind::box;
  /// The full sides of a box in metres, or the scale of a shape that is made from an asset.
  Vec3 size{1, 1, 1};
  /// The radius of a sphere or a capsule, in metres. A Scale multiplies it by its largest factor,
  /// or for a capsule, by the larger of X and Z.
  float radius = 0.5F;
  /// A capsule's length from tip to tip, in metres. A capsule that is shorter than it is wide is a
  /// sphere.
  float height = 2;
  /// The shape's offset in the entity's frame.
  Vec3 centre{};
  /// The file that a hull, a mesh or a height field is made from.
  AssetName<Geometry> asset{};
  /// The coefficient of friction. A pair of colliders takes the geometric mean of theirs.
  float friction = 0.5F;
  /// How much the collider bounces, from 0 to 1. A pair of colliders takes the larger value.
  float restitution = 0;
  /// One bit for each layer that the collider is in.
  std::uint32_t layers = 1;
  /// The layers that it collides with. Two colliders touch if each is in a layer of the other's
  /// mask.
  std::uint32_t mask = all_layers;
  /// If true, the collider stops nothing, and only reports the bodies and characters that touch it.
  bool trigger = false;
};
ORRERY_COMPONENT(Collider, replicated, enableable, field(shape), field(size), field(radius),
                 field(height), field(centre), field(asset), field(friction, minimum(0)),
                 field(restitution, minimum(0), maximum(1)), field(layers), field(mask),
                 field(trigger));

/// An element of the replicated buffer that makes up a compound Collider. Scale moves a part's
/// centre exactly, and stretches the part along each of its own axes by as much as that axis grows.
struct ColliderPart {
  /// The most parts that a compound can have.
  static constexpr std::size_t max_parts = 256;

  ShapeKind shape = ShapeKind::box;  ///< A box, a sphere, a capsule or a hull.
  Vec3 size{1, 1, 1};                ///< A box's full sides, or a hull's scale.
  float radius = 0.5F;               ///< The radius of a sphere or a capsule.
  float height = 2;                  ///< A capsule's length from tip to tip.
  Vec3 centre{};                     ///< The part's offset in the entity's frame.
  Quat rotation{};                   ///< The part's rotation in the entity's frame.
  AssetName<Geometry> asset{};       ///< The file that a hull is made from.
};
ORRERY_COMPONENT(ColliderPart, replicated, buffer(0), field(shape), field(size), field(radius),
                 field(height), field(centre), field(rotation), field(asset));

}  // namespace orrery::physics
