// A client's place in the world, where systems say what it is and where it may look. A player's
// entity is its seat.
#pragma once

#include <cstdint>
#include <limits>

#include <orrery/ecs/audience.hpp>

namespace orrery {

struct Seat {
  Teams teams = 0;
};
ORRERY_COMPONENT(Seat, field(teams));

/// On a seat: it is that of every client that has not joined. The lowest id counts.
struct Spectators {};
ORRERY_COMPONENT(Spectators);

/// On a seat: views that its client has besides those that it asks for. The first eight count.
struct GrantedView {
  float x = 0;
  float z = 0;
  float width = 0;
  float depth = 0;
  /// While this entity has a position, that is the centre.
  Entity follow;
  /// Changes are sent at every snapshot, or at every 2nd, 4th or 8th: 0 to 3.
  std::uint8_t tier = 0;
};
ORRERY_COMPONENT(GrantedView, buffer(1), field(x), field(z), field(width, minimum(0)),
                 field(depth, minimum(0)), field(follow), field(tier, maximum(3)));

/// On a seat: bounds on the views that its client asks for.
struct ViewLimit {
  /// In metres. With 0, the client sees only its granted views, and what has no position.
  float side = std::numeric_limits<float>::max();
  /// If this is set, a view's centre stays within `reach` metres of it along x and along z. If it
  /// has died or has no position, the client's own views are empty.
  Entity anchor;
  float reach = 0;
  std::uint8_t fastest_tier = 0;
};
ORRERY_COMPONENT(ViewLimit, field(side, minimum(0)), field(anchor), field(reach, minimum(0)),
                 field(fastest_tier, maximum(3)));

}  // namespace orrery
