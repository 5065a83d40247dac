// Simulated time. It never reads a clock, so it is the same on every run.
#pragma once

#include <cstdint>

namespace orrery {

struct Time {
  /// Inside a system, the tick being computed (the first is 1). Outside, the last one finished.
  std::uint64_t tick = 0;
  /// Seconds per tick. It never changes.
  float dt = 0;
};

}  // namespace orrery
