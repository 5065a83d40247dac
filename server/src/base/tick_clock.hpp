// When each tick is due. Deadlines are absolute, so lateness never accumulates. After a stall the
// loop catches up on a bounded backlog, and the ticks beyond it are dropped: the simulation then
// runs that much behind the wall clock for good, and no tick number is skipped.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.hpp"

namespace orrery::server {

class TickClock {
 public:
  TickClock(unsigned rate, TimePoint start) : rate_(rate), start_(start) {}

  /// When the next tick is due.
  [[nodiscard]] TimePoint deadline() const {
    // Whole seconds are split off so that nothing overflows, however long the server runs.
    return start_ + std::chrono::seconds(slot_ / rate_) +
           std::chrono::nanoseconds((slot_ % rate_) * billion / rate_);
  }

  /// Call it when a tick is done. Returns how many ticks it dropped.
  std::uint64_t advance(TimePoint now) {
    const std::int64_t elapsed = std::chrono::nanoseconds(now - start_).count();
    const std::int64_t last_due =
        (elapsed / billion * rate_) + (elapsed % billion * rate_ / billion);
    const std::int64_t dropped = std::max<std::int64_t>(0, last_due - slot_ - max_backlog());
    slot_ += 1 + dropped;
    return static_cast<std::uint64_t>(dropped);
  }

  /// A quarter of a second's worth.
  [[nodiscard]] std::int64_t max_backlog() const { return std::max<std::int64_t>(1, rate_ / 4); }

 private:
  static constexpr std::int64_t billion = 1'000'000'000;

  std::int64_t rate_;
  TimePoint start_;
  std::int64_t slot_ = 1;
};

}  // namespace orrery::server
