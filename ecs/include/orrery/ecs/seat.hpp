// A client's seat: the entity on which systems say which teams the client is in, and where it may
// look. A player's entity is its seat.
#pragma once

#include <cstdint>
#include <limits>

#include <orrery/ecs/audience.hpp>

namespace orrery {

/// The component that puts a client in teams, for Audience, Owner and Events.
struct Seat {
  Teams teams = 0;  ///< The client's teams, which are none by default.
};
ORRERY_COMPONENT(Seat, field(teams));

/// A tag that makes a seat the one of every client that has not joined. If several seats have it,
/// the lowest id counts.
struct Spectators {};
ORRERY_COMPONENT(Spectators);

/// A buffer on a seat: views that its client gets besides those that it asks for. The first eight
/// count.
struct GrantedView {
  float x = 0;      ///< The x of the view's centre, in metres.
  float z = 0;      ///< The z of the view's centre, in metres.
  float width = 0;  ///< The view's size along x, in metres.
  float depth = 0;  ///< The view's size along z, in metres.
  /// While this entity has a position, that position is the view's centre.
  Entity follow;
  /// How often changes are sent: 0 for every snapshot, and 1, 2 or 3 for every 2nd, 4th or 8th.
  std::uint8_t tier = 0;
};
ORRERY_COMPONENT(GrantedView, buffer(1), field(x), field(z), field(width, minimum(0)),
                 field(depth, minimum(0)), field(follow), field(tier, maximum(3)));

/// A component on a seat that limits the views that its client asks for.
struct ViewLimit {
  /// The longest side of a view, in metres. With 0, the client sees only its granted views, and the
  /// entities that have no position.
  float side = std::numeric_limits<float>::max();
  /// If this is set, a view's centre stays within `reach` of this entity. If the entity has died or
  /// has no position, the client's own views are empty.
  Entity anchor;
  /// How many metres a view's centre may be from `anchor`, along x and along z.
  float reach = 0;
  /// The lowest tier that a view may have, from 0 to 3. See GrantedView::tier.
  std::uint8_t fastest_tier = 0;
};
ORRERY_COMPONENT(ViewLimit, field(side, minimum(0)), field(anchor), field(reach, minimum(0)),
                 field(fastest_tier, maximum(3)));

}  // namespace orrery
