// Finds what a player's predictor may have of the world: the player's own predicted entities, and
// the scenery around them. It goes by audiences and not by views, so a small view, or a slow one,
// leaves no hole in the floor.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <orrery/ecs/detail/prediction_codec.hpp>
#include <orrery/ecs/detail/selection.hpp>
#include <orrery/physics/collision_world.hpp>

namespace orrery::server {

/// Only the tick thread uses it, between ticks. The world must outlive it.
class ScenerySearch {
 public:
  ScenerySearch(World& world, const detail::PredictionCodec& codec);

  /// Call it before the rest, whenever the world has changed.
  void refresh();

  /// The player is first, and the rest are in the order of their ids.
  [[nodiscard]] std::vector<Entity> owned_by(Entity player) const;
  /// With their ancestors, in the order of their ids. Some may be hidden.
  [[nodiscard]] std::vector<Entity> around(std::span<const Entity> owned, float reach) const;
  /// It is in play, and the player may see it and its ancestors.
  [[nodiscard]] bool is_visible(Entity entity, Entity player) const;

 private:
  struct Place {
    Vec3 position;
    Entity entity;
  };

  [[nodiscard]] std::optional<Vec3> position_of(Entity entity) const;
  [[nodiscard]] Entity parent_of(Entity entity) const;

  World* world_;
  detail::Selection predicted_;
  /// One for each component of the scenery but Collider, for which physics has an index.
  std::vector<std::pair<const ComponentType*, detail::Selection>> marked_;
  bool has_colliders_ = false;

  std::multimap<Entity, Entity> by_owner_;
  /// In the order of x.
  std::vector<Place> placed_;
  std::vector<Entity> everywhere_;
  std::optional<physics::CollisionWorld> colliders_;
};

}  // namespace orrery::server
