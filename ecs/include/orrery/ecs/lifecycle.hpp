// The components that change how an entity is found, copied and destroyed.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

/// A tag that makes an entity a template. Queries skip the entity unless they ask for the tag,
/// clients never see it, and instantiating it gives a copy without the tag.
struct Prefab {};
ORRERY_COMPONENT(Prefab);

/// A tag that takes an entity out of play. Queries skip the entity unless they ask for the tag.
struct Disabled {};
ORRERY_COMPONENT(Disabled);

/// A tag on an entity that was destroyed, and that stays only for its cleanup components.
struct Destroyed {};
ORRERY_COMPONENT(Destroyed);

/// A buffer that lists the other members of an entity's group. They are instantiated and destroyed
/// along with the entity.
struct Linked {
  Entity entity;  ///< One member of the group.
};
ORRERY_COMPONENT(Linked, buffer(2), field(entity));

}  // namespace orrery
