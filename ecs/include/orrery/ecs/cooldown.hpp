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

/// A parameter of systems and handlers that gives the current tick and the tick rate. Unlike Time,
/// it is the same for a system that skips ticks.
struct Now {
  /// The tick being computed. In a handler, it is the tick that follows the command.
  std::uint64_t tick = 0;
  /// The world's ticks per simulated second.
  unsigned tick_rate = 1;

  /// Makes one in code that has the World. Between ticks, it gives the last tick that was finished.
  static Now of(const World& world) { return {world.time().tick, world.settings().tick_rate}; }
};

/// A field that limits how often something may be done. A new Cooldown is ready. Seconds are
/// rounded to the nearest tick, and any time above 0 takes at least one tick.
struct Cooldown {
  /// The first tick in which the cooldown is ready again.
  std::uint64_t ready_at = 0;

  /// Returns true if the cooldown has ended, or was never started.
  [[nodiscard]] bool ready(const Now& now) const { return now.tick >= ready_at; }
  /// Returns the simulated seconds until the cooldown is ready, or 0 if it is.
  [[nodiscard]] float seconds_left(const Now& now) const {
    return ready(now) ? 0
                      : static_cast<float>(ready_at - now.tick) / static_cast<float>(now.tick_rate);
  }

  /// Starts the cooldown, whether or not it is ready. Throws Error for a NaN, or for more than 10^9
  /// seconds.
  void start(const Now& now, float seconds) {
    ready_at = now.tick + detail::ticks_in(seconds, now.tick_rate);
  }
  /// Starts the cooldown only if it is ready, and returns whether it was.
  bool try_start(const Now& now, float seconds) {
    const bool was_ready = ready(now);
    if (was_ready) {
      start(now, seconds);
    }
    return was_ready;
  }

  /// Two cooldowns are equal if they end in the same tick.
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
