// Queries against the world's colliders, for any system or handler:
//
//   void shoot(Entity self, const Position& from, const Gun& gun, CollisionWorld colliders) {
//     if (const Hit hit = colliders.raycast({from, gun.aim}, 100, {.ignore = self})) { ... }
//   }
//
// A system sees the colliders as they were when it began, and all its threads may ask at once. Of
// two that are equally near, the one with the lower id is given.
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

/// The colliders that a query can find.
struct QueryFilter {
  /// Those that are in one of these layers.
  std::uint32_t mask = all_layers;
  Entity ignore{};
  bool triggers = false;
};

/// A miss is false.
struct Hit {
  Entity entity{};
  /// In metres. It is 0 for what the query starts inside.
  float distance = std::numeric_limits<float>::infinity();
  /// On the collider's surface, unless the query starts inside it.
  Vec3 point{};
  /// It has length 1, and points out of the collider. A ray that starts inside gets its own
  /// direction reversed, and a shape gets the shortest way out.
  Vec3 normal{};
  /// Which part of a compound it is. It is 0 for any other shape.
  std::uint32_t part = 0;

  explicit operator bool() const { return static_cast<bool>(entity); }
};

/// A box, sphere, capsule or hull somewhere in the world. Only the shape of its collider counts.
struct PlacedShape {
  Collider collider{};
  Vec3 position{};
  Quat rotation{};
};

struct RayQuery {
  Ray ray{};
  float reach = std::numeric_limits<float>::infinity();
  QueryFilter filter{};
};

struct SweepQuery {
  PlacedShape shape{};
  Vec3 direction{};
  float reach = std::numeric_limits<float>::infinity();
  QueryFilter filter{};
};

struct ClosestQuery {
  Vec3 point{};
  float reach = std::numeric_limits<float>::infinity();
  QueryFilter filter{};
};

struct OverlapQuery {
  PlacedShape shape{};
  QueryFilter filter{};
};

/// A direction may have any length. A query finds nothing if that is zero, or if a position is not
/// finite. It throws Error if its shape is one that a Collider could not have, or is not convex.
class CollisionWorld {
 public:
  /// For code that has the World. It is valid until a collider changes.
  explicit CollisionWorld(World& world);

  /// The first collider along the ray.
  [[nodiscard]] Hit raycast(const Ray& ray, float reach, const QueryFilter& filter = {}) const;
  /// The first that the shape touches as it moves without turning.
  [[nodiscard]] Hit sweep(const PlacedShape& shape, const Vec3& direction, float reach,
                          const QueryFilter& filter = {}) const;
  /// The nearest to a point.
  [[nodiscard]] Hit closest(const Vec3& point, float reach, const QueryFilter& filter = {}) const;
  /// The nearest to a shape.
  [[nodiscard]] Hit closest(const PlacedShape& shape, float reach,
                            const QueryFilter& filter = {}) const;
  /// All that the shape touches, in the order of their ids.
  [[nodiscard]] std::vector<Entity> overlap(const PlacedShape& shape,
                                            const QueryFilter& filter = {}) const;

  // A system's batch is spread over the threads. Each throws Error unless the lengths are equal.
  void raycast(std::span<const RayQuery> queries, std::span<Hit> hits) const;
  void sweep(std::span<const SweepQuery> queries, std::span<Hit> hits) const;
  void closest(std::span<const ClosestQuery> queries, std::span<Hit> hits) const;
  void overlap(std::span<const OverlapQuery> queries, std::span<std::vector<Entity>> found) const;

  /// In the world's frame. Throws Error unless the entity has a Collider or a RigidBody.
  [[nodiscard]] Vec3 centre_of_mass(Entity entity) const;

  /// For Orrery's own layers. Like everything in `detail`, it may change in any release.
  [[nodiscard]] const detail::Space& space() const { return *space_; }

 private:
  friend orrery::detail::Parameter<CollisionWorld>;
  friend orrery::detail::RewindSource<CollisionWorld>;
  CollisionWorld(const detail::Space& space, JobPool& pool) : space_(&space), pool_(&pool) {}

  const detail::Space* space_;
  JobPool* pool_ = nullptr;
  orrery::detail::Past past_;
};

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
