// Which clients may see an entity or a component. The server sends a client nothing that it may not
// see, whatever the client asks for.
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

/// A component that hides an entity from everyone but some teams and the entity's owner. It also
/// applies to descendants that have no Audience of their own.
struct Audience {
  Teams teams = 0;  ///< The teams that see the entity.
};
ORRERY_COMPONENT(Audience, field(teams));

/// A component that says which player and teams an entity belongs to. If an entity has no Owner,
/// nobody gets its `replicated_to_team` and `replicated_to_owner` components.
struct Owner {
  /// The player who gets both kinds of restricted component, and may name this entity in commands.
  Entity player;
  /// The teams that get the components that are `replicated_to_team`.
  Teams teams = 0;
};
ORRERY_COMPONENT(Owner, field(player), field(teams));

}  // namespace orrery
