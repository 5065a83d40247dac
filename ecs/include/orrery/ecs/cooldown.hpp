// Something that may be done only so often. A Cooldown is a field that holds the tick at which it
// ends, so nothing counts it down, and it is not written, or sent to clients, while it waits:
//
//   struct Gun { Cooldown reload; };
//   ORRERY_COMPONENT(Gun, field(reload));
//
//   void shoot(Gun& gun, const Trigger& trigger, Now now) {
//     if (trigger.held && gun.reload.try_start(now, 0.25F)) { ... }
//   }
#pragma once

#include <cstdint>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/detail/tick_count.hpp>

namespace orrery {

/// A parameter of systems and handlers. Unlike Time, it is the same for a system that skips ticks.
struct Now {
  /// The tick being computed. For a handler, that is the one that its command goes before.
  std::uint64_t tick = 0;
  unsigned tick_rate = 1;

  /// For other code that has the World. Between ticks it gives the last one.
  static Now of(const World& world) { return {world.time().tick, world.settings().tick_rate}; }
};

/// A new one is ready. Seconds are rounded to the nearest tick, and any above 0 take at least one.
struct Cooldown {
  std::uint64_t ready_at = 0;

  [[nodiscard]] bool ready(const Now& now) const { return now.tick >= ready_at; }
  [[nodiscard]] float seconds_left(const Now& now) const {
    return ready(now) ? 0
                      : static_cast<float>(ready_at - now.tick) / static_cast<float>(now.tick_rate);
  }

  /// Starts it again, ready or not. Throws Error for a NaN, or for more than 10^9 seconds.
  void start(const Now& now, float seconds) {
    ready_at = now.tick + detail::ticks_in(seconds, now.tick_rate);
  }
  /// Starts it only if it is ready, and says whether it was.
  bool try_start(const Now& now, float seconds) {
    const bool was_ready = ready(now);
    if (was_ready) {
      start(now, seconds);
    }
    return was_ready;
  }

  constexpr bool operator==(const Cooldown&) const = default;
};
ORRERY_STRUCT(Cooldown, field(ready_at));

namespace detail {

template <>
struct Parameter<Now> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : world(&setup.host()) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(Now::of(*world));
  }
  const World* world;
};

template <>
struct Argument<Now> {
  static Now from(const Call& call) {
    return {call.world->time().tick + 1, call.world->settings().tick_rate};
  }
};

}  // namespace detail

}  // namespace orrery
