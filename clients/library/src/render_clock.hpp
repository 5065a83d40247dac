// Says which tick to draw: the latest at which the next snapshot has nearly always come in time.
// It runs smoothly and never back, and at most a tenth of a second past what has arrived.
#pragma once

#include <cstdint>
#include <optional>

#include "arrival_clock.hpp"
#include "recent_peak.hpp"

namespace orrery::client {

class RenderClock {
 public:
  /// A snapshot has come, which the arrival clock knows of. The freshest stream is so far behind
  /// it.
  void add(const ArrivalClock& arrival, std::uint64_t least_lag, Clock::time_point now);
  /// For a frame that is about to be drawn.
  double draw(const ArrivalClock& arrival, Clock::time_point now);
  /// What the last frame showed. If there has been none for a second, what one would show now.
  double seen(const ArrivalClock& arrival, Clock::time_point now);

 private:
  double advance(const ArrivalClock& arrival, Clock::time_point now);

  double tick_ = 0;
  double freshest_ = 0;
  RecentPeak delay_;
  // Local times.
  std::optional<double> advanced_at_;
  std::optional<double> drawn_at_;
  /// When `freshest_` last moved on, if the world has run ever since.
  std::optional<double> refreshed_at_;
};

}  // namespace orrery::client
