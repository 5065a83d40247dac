#include <orrery/ecs/resource.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/detail/space_user.hpp>
#include <orrery/physics/rigid_body.hpp>

#include "space/space.hpp"

namespace orrery::physics::detail {

SpaceUser::SpaceUser(core::SystemSetup& setup)
    : slot_(&setup.host().resources().declare(Cache<Space>::type)), pool_(&setup.pool()) {
  // The cache is built later, when a server takes no more components.
  static_cast<void>(ComponentIds(setup.host().storage().registry()));
  for (const ComponentType* type :
       {&component_type<Position>, &component_type<Rotation>, &component_type<Scale>,
        &component_type<Collider>, &component_type<ColliderPart>, &component_type<RigidBody>}) {
    setup.uses(type, false);
  }
}

void SpaceUser::prepare() const { space().refresh(); }

}  // namespace orrery::physics::detail
