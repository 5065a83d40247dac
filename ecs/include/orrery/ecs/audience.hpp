// Who may see what. A client that is not admitted is sent nothing of it, whatever it asks for.
//
// An entity is for everyone unless it, or an ancestor, has an Audience. A component is for whoever
// sees its entity, unless it is declared `replicated_to_team` or `replicated_to_owner`.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {

/// A set of teams, with one bit for each of 64.
using Teams = std::uint64_t;

/// Only these teams and the entity's owner see it. Descendants with none of their own follow it.
struct Audience {
  Teams teams = 0;
};
ORRERY_COMPONENT(Audience, field(teams));

/// With no Owner, nobody gets an entity's components that are for its team or its owner.
struct Owner {
  /// A player, who gets both kinds, and may name this entity in commands.
  Entity player;
  /// They get the components that are `replicated_to_team`.
  Teams teams = 0;
};
ORRERY_COMPONENT(Owner, field(player), field(teams));

}  // namespace orrery
