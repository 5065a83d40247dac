// Simulated time. It never reads a clock, so it is the same on every run.
#pragma once

#include <cstdint>

namespace orrery {

/// A system parameter that gives the tick and its length. Other code calls World::time.
struct Time {
  /// Inside a system, the tick being computed, of which the first is 1. Outside, the last tick that
  /// was finished.
  std::uint64_t tick = 0;
  /// The seconds per tick, which never change. For a system with Module::Entry::every, the seconds
  /// between its runs.
  float dt = 0;
};

}  // namespace orrery
