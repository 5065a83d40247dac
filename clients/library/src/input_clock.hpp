// Says which ticks' inputs are due: each tick once and in order, however often it is asked.
//
// It runs ahead of the arrival clock. The server reports how early inputs came, and each report
// says how far ahead would just have done. That covers the link both ways and the wait for the
// program's next frame, with no need to tell them apart.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "arrival_clock.hpp"
#include "recent_peak.hpp"

namespace orrery::client {

class InputClock {
 public:
  /// The most that fall due at once. After a longer break it starts afresh.
  static constexpr std::uint64_t max_burst = 120;

  /// `guess` is how many ticks to run ahead until the server has reported on an input.
  void advance(const ArrivalClock& arrival, double guess, Clock::time_point now);
  /// The oldest tick that is due, and is not yet sent.
  [[nodiscard]] std::optional<std::uint64_t> due() const;
  void mark_sent(std::uint64_t tick);
  /// The server had the input for that tick so many ticks early.
  void report(const ArrivalClock& arrival, std::uint64_t tick, std::int32_t lead);

  /// The input for tick n is due once this has passed n - 1. It never goes back.
  [[nodiscard]] double time() const { return time_; }

 private:
  struct Sent {
    std::uint64_t tick;
    double ahead;
  };

  double time_ = 0;
  std::uint64_t next_ = 1;
  /// The local time of the last `advance`.
  std::optional<double> advanced_at_;
  bool was_paused_ = false;
  /// How far ahead it ran while the ticks that are due became so, unless it was not running.
  std::optional<double> ahead_;
  /// Those that the server may yet report on.
  std::deque<Sent> sent_;
  RecentPeak needed_;
};

}  // namespace orrery::client
