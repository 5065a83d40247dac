// Queries against the world's colliders, for any system or handler:
//
//   void shoot(Entity self, const Position& from, const Gun& gun, CollisionWorld colliders) {
//     if (const Hit hit = colliders.raycast({from, gun.aim}, 100, {.ignore = self})) { ... }
//   }
//
// A system sees the colliders as they were when it began, and all its threads may ask at once. If
// two colliders are equally near, a query gives the one with the lower id.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/detail/past.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/physics/collider.hpp>
#include <orrery/physics/detail/space_user.hpp>

namespace orrery::physics {

class CollisionWorld;

namespace detail {

/// The cache of colliders that the queries read.
inline const Space& space_of(const CollisionWorld& colliders);

}  // namespace detail

/// Chooses the colliders that a query can find. By default, that is all except triggers.
struct QueryFilter {
  std::uint32_t mask = all_layers;  ///< Only colliders in one of these layers are found.
  Entity ignore{};                  ///< An entity to leave out, such as the one that asks.
  bool triggers = false;            ///< If true, triggers are found too.
};

/// The result of a query for one collider.
struct Hit {
  /// The collider's entity, or no entity for a miss.
  Entity entity{};
  /// The distance to the hit, in metres. It is 0 if the query starts inside the collider, and
  /// infinite for a miss.
  float distance = std::numeric_limits<float>::infinity();
  /// The point of the hit, which is on the collider's surface unless the query starts inside it.
  Vec3 point{};
  /// The normal at the hit, which has length 1 and points out of the collider. A ray that starts
  /// inside gets its own direction reversed, and a shape gets the shortest way out.
  Vec3 normal{};
  /// The index of the ColliderPart that was hit. It is 0 unless the collider is a compound.
  std::uint32_t part = 0;

  /// Is true for a hit, and false for a miss.
  explicit operator bool() const { return static_cast<bool>(entity); }
};

/// A box, sphere, capsule or hull somewhere in the world, for a query to use.
struct PlacedShape {
  Collider collider{};  ///< The shape. Its material and layers are ignored.
  Vec3 position{};      ///< Where the shape is, in the world's frame.
  Quat rotation{};      ///< How the shape is turned, in the world's frame.
};

/// One query of a batch for CollisionWorld::raycast.
struct RayQuery {
  /// The ray, whose direction may have any length.
  Ray ray{};
  /// How far to look, in metres.
  float reach = std::numeric_limits<float>::infinity();
  /// Which colliders can be hit.
  QueryFilter filter{};
};

/// One query of a batch for CollisionWorld::sweep.
struct SweepQuery {
  /// The shape, where it starts.
  PlacedShape shape{};
  /// The way that the shape moves. It may have any length.
  Vec3 direction{};
  /// How far the shape moves, in metres.
  float reach = std::numeric_limits<float>::infinity();
  /// Which colliders can be hit.
  QueryFilter filter{};
};

/// One query of a batch for CollisionWorld::closest.
struct ClosestQuery {
  /// The point to measure from.
  Vec3 point{};
  /// How far to look, in metres.
  float reach = std::numeric_limits<float>::infinity();
  /// Which colliders can be found.
  QueryFilter filter{};
};

/// One query of a batch for CollisionWorld::overlap.
struct OverlapQuery {
  PlacedShape shape{};   ///< The shape to test.
  QueryFilter filter{};  ///< Which colliders can be found.
};

/// A parameter of systems and handlers that casts rays and shapes against the colliders.
///
/// Each `reach` is in metres, and a direction may have any length. A query finds nothing if its
/// direction is zero, or a position is not finite. It throws Error if its shape is not convex, or
/// is one that a Collider could not have. In a system, a batch of queries is spread over the
/// threads.
class CollisionWorld {
 public:
  /// Makes one in code that has the World. It is valid until a collider changes.
  explicit CollisionWorld(World& world);

  /// Returns the first collider along the ray.
  [[nodiscard]] Hit raycast(const Ray& ray, float reach, const QueryFilter& filter = {}) const;
  /// Returns the first collider that the shape touches as it moves without turning.
  [[nodiscard]] Hit sweep(const PlacedShape& shape, const Vec3& direction, float reach,
                          const QueryFilter& filter = {}) const;
  /// Returns the collider that is nearest to a point.
  [[nodiscard]] Hit closest(const Vec3& point, float reach, const QueryFilter& filter = {}) const;
  /// Returns the collider that is nearest to a shape.
  [[nodiscard]] Hit closest(const PlacedShape& shape, float reach,
                            const QueryFilter& filter = {}) const;
  /// Returns all the colliders that the shape touches, in the order of their ids.
  [[nodiscard]] std::vector<Entity> overlap(const PlacedShape& shape,
                                            const QueryFilter& filter = {}) const;

  /// Casts a batch of rays, with one hit for each. Throws Error unless the lengths are equal.
  void raycast(std::span<const RayQuery> queries, std::span<Hit> hits) const;
  /// Sweeps a batch of shapes, with one hit for each. Throws Error unless the lengths are equal.
  void sweep(std::span<const SweepQuery> queries, std::span<Hit> hits) const;
  /// Finds the nearest collider for each of a batch of points. Throws Error unless the lengths are
  /// equal.
  void closest(std::span<const ClosestQuery> queries, std::span<Hit> hits) const;
  /// Lists what each of a batch of shapes touches. Throws Error unless the lengths are equal.
  void overlap(std::span<const OverlapQuery> queries, std::span<std::vector<Entity>> found) const;

  /// Returns an entity's centre of mass in the world's frame. Throws Error unless it has a Collider
  /// or a RigidBody.
  [[nodiscard]] Vec3 centre_of_mass(Entity entity) const;

 private:
  friend orrery::detail::Parameter<CollisionWorld>;
  friend orrery::detail::RewindSource<CollisionWorld>;
  friend const detail::Space& detail::space_of(const CollisionWorld& colliders);
  CollisionWorld(const detail::Space& space, JobPool& pool) : space_(&space), pool_(&pool) {}

  const detail::Space* space_;
  JobPool* pool_ = nullptr;
  orrery::detail::Past past_;
};

namespace detail {

inline const Space& space_of(const CollisionWorld& colliders) { return *colliders.space_; }

}  // namespace detail
}  // namespace orrery::physics

namespace orrery::detail {

template <>
struct Parameter<physics::CollisionWorld> : physics::detail::SpaceUser {
  using SpaceUser::SpaceUser;
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(physics::CollisionWorld(space(), pool()));
  }
};

template <>
struct Argument<physics::CollisionWorld> {
  static physics::CollisionWorld from(const Call& call) {
    return physics::CollisionWorld(*call.world);
  }
};

}  // namespace orrery::detail
