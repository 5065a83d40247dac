// What the module remembers of an agent. It adds this, and a buffer for the corners of its path, to
// every entity that has an Agent. Either may have been edited, so no value is trusted as an index.
#pragma once

#include "ground/ground.hpp"

namespace orrery::navigation::detail {

enum class Plan : std::uint8_t {
  stand,
  /// By the corners in its buffer, if any, and then straight to the goal.
  corners,
  /// By the headings of its flow field.
  headings,
};
ORRERY_ENUM(Plan, stand, corners, headings);

struct Wayfinding {
  static constexpr std::uint8_t no_field = 0xff;
  static constexpr std::uint32_t long_ago = 0xffff;

  Place place{};
  /// Of the ground on which it found `place` and `goal`. It is 0 until it has.
  std::uint32_t stamp = 0;
  /// Its Destination, or where `target` was, when it last looked.
  Vec3 asked{};
  Entity target{};
  Place goal{};
  /// Where the goal was when the plan was made.
  Vec2 planned{};

  Plan plan = Plan::stand;
  /// It waits for a search, and meanwhile keeps to the plan that it has.
  bool waiting = false;
  /// It has come near enough to a link, and is crossing to the next corner.
  bool crossing = false;
  /// Which of the flow fields it uses.
  std::uint8_t flow = no_field;
  std::uint32_t corner = 0;

  std::uint32_t ticks_since_steering = long_ago;
  /// Seconds since its plan was made or checked, or since it began to cross.
  float unchecked = 0;
  /// How far from the goal it was when it arrived.
  float rest_distance = 0;

  /// Which way it pushes, and with what right of way.
  Vec2 heading{};
  float rank = 0;
  /// The share of its speed that it has lately made good, and the seconds for which that was low.
  float pace = 1;
  float stalled = 0;
  /// How far it need look for its nearest neighbours.
  float sight = 0;
};
ORRERY_COMPONENT(Wayfinding, field(place), field(stamp), field(asked), field(target), field(goal),
                 field(planned), field(plan), field(waiting), field(crossing), field(flow),
                 field(corner), field(ticks_since_steering), field(unchecked), field(rest_distance),
                 field(heading), field(rank), field(pace), field(stalled), field(sight));

}  // namespace orrery::navigation::detail
