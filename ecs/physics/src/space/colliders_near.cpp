#include <orrery/physics/detail/colliders_near.hpp>

#include "space/space.hpp"
#include "space/validation.hpp"

namespace orrery::physics::detail {

void add_colliders_near(const CollisionWorld& colliders, const Vec3& point, float reach,
                        std::vector<Entity>& found) {
  if (!within(point, max_position)) {
    return;
  }
  const Space& space = space_of(colliders);
  const Aabb range = grown({point, point}, reach);
  for (const BroadPhase* boxes : {&space.solids, &space.triggers}) {
    boxes->touching(range, [&](std::uint32_t slot) {
      if (const Proxy& proxy = space.proxies.in_slot(slot); touches(proxy.box, range)) {
        found.push_back(proxy.entity);
      }
    });
  }
}

}  // namespace orrery::physics::detail
