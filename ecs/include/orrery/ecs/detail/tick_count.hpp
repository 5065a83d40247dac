// Seconds as ticks.
#pragma once

#include <cstdint>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {

/// About 31 years.
inline constexpr float max_wait_seconds = 1e9F;

inline void check_wait(float seconds) {
  if (!(seconds <= max_wait_seconds)) {
    throw Error("a delay or a cooldown must be a number of seconds, and at most 1,000,000,000");
  }
}

/// The nearest count, but at least 1 for any time above 0. Throws Error past the limit.
inline std::uint64_t ticks_in(float seconds, unsigned tick_rate) {
  check_wait(seconds);
  const double ticks = static_cast<double>(seconds) * tick_rate;
  if (ticks <= 0) {
    return 0;
  }
  return static_cast<std::uint64_t>(ticks < 1 ? 1 : __builtin_round(ticks));
}

}  // namespace orrery::detail
