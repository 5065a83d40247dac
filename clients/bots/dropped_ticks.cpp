#include "dropped_ticks.hpp"

#include <algorithm>
#include <cmath>

#include "run_options.hpp"

namespace orrery::bots {

double DroppedTicks::add(const Reading& reading) {
  // Two machines' clocks may part at this rate, the fastest at which NTP slews one.
  constexpr double drift = 500e-6;
  const double clock = static_cast<double>(reading.nanoseconds) / 1e9;
  const double least = clock - Seconds(reading.latest.time_since_epoch()).count();
  const double most = clock - Seconds(reading.earliest.time_since_epoch()).count();

  const std::scoped_lock lock(mutex_);
  Bound& bound = by_epoch_.try_emplace(reading.epoch, Bound{least, reading.latest}).first->second;
  // Of two readings that overlap, either may be the older.
  if (reading.earliest < bound.at || reading.tick_rate == 0) {
    return 0;
  }
  const double expected = bound.offset - (drift * Seconds(reading.latest - bound.at).count());
  const double dropped = std::max(0.0, std::ceil((expected - most) * reading.tick_rate));
  bound = {std::max(least, expected - (dropped / reading.tick_rate)), reading.latest};
  return dropped;
}

}  // namespace orrery::bots
