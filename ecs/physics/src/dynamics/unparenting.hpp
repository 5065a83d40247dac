// A body or a character moves in the world's frame, so one that is made as a child, as a ragdoll's
// limbs are in a prefab, loses its Parent where it stands.
#pragma once

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::physics::detail {

class Unparenting {
 public:
  explicit Unparenting(World& world);

  void run();

 private:
  World* world_;
  orrery::detail::Selection children_;
};

}  // namespace orrery::physics::detail
