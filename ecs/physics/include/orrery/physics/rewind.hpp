// Queries against the colliders as a player was drawing them. See docs/rewind.md.
//
//   void shoot(Entity self, const Position& from, const Gun& gun, Rewind<CollisionWorld> rewind) {
//     if (const Hit hit = rewind.as_seen_by(self).raycast({from, gun.aim}, 100)) { ... }
//   }
//
// Rewind::as_seen_by gives a CollisionWorld. Only poses are rewound: shapes, layers and enable bits
// are as they are now. A hit's point and normal, and `centre_of_mass`, are where the collider was.
#pragma once

#include <orrery/ecs/rewind.hpp>
#include <orrery/physics/collision_world.hpp>

namespace orrery::detail {

template <>
class RewindSource<physics::CollisionWorld> {
 public:
  explicit RewindSource(World& world) : present_(world) {}
  RewindSource(const Parameter<physics::CollisionWorld>& present, const Task& task)
      : present_(present.open(task)(0)) {}
  static void prepare(World& /*world*/) {}

  [[nodiscard]] physics::CollisionWorld in(const Past& past) const {
    physics::CollisionWorld colliders = present_;
    colliders.past_ = past;
    return colliders;
  }

 private:
  physics::CollisionWorld present_;
};

}  // namespace orrery::detail
