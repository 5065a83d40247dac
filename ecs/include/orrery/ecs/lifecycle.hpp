// The components that change how an entity is found, copied and destroyed.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Makes an entity a template. Queries skip it unless they ask for the tag, clients never see it,
/// and instantiating it gives a copy without the tag.
struct Prefab {};
ORRERY_COMPONENT(Prefab);

/// Takes an entity out of play. Queries skip it unless they ask for the tag.
struct Disabled {};
ORRERY_COMPONENT(Disabled);

/// Marks an entity that was destroyed, and that stays only for its cleanup components.
struct Destroyed {};
ORRERY_COMPONENT(Destroyed);

/// The other members of an entity's group. They are instantiated and destroyed along with it.
struct Linked {
  Entity entity;
};
ORRERY_COMPONENT(Linked, buffer(2), field(entity));

}  // namespace orrery
