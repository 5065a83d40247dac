// Makes a world show entities of another under their own ids, because ids settle ties and key
// random numbers. What the world's own systems create gets an index above all of those.
#pragma once

#include <cstdint>

#include <orrery/ecs/world.hpp>

namespace orrery::detail {

/// The world must be empty at first, and must outlive it.
class Mirror {
 public:
  explicit Mirror(World& world) : world_(&world) {}

  /// Whether `place` can take the id.
  [[nodiscard]] bool has_room_for(Entity entity) const { return entity.index() < first_own_; }
  /// It destroys all that the world's systems have created.
  void make_room_for(Entity entity);

  /// Unless it is alive, makes it with no components, in the place of any that has its index.
  void place(Entity entity);
  /// It does not stay for its cleanup components.
  void erase(Entity entity);

  /// Call it before each tick, which will be the one after this.
  void prepare_tick(std::uint64_t last_tick);
  /// The living entities that the world's systems have created.
  [[nodiscard]] std::vector<Entity> own_entities() const;

 private:
  World* world_;
  std::uint32_t first_own_ = 0;
};

}  // namespace orrery::detail
