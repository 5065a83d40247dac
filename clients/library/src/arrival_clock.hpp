// The tick of a snapshot that would arrive now, if it took the quickest recent way. The input clock
// runs ahead of this, and the render clock behind it. It goes by snapshots and not by pings, so it
// stands still with a world that is paused or a server that has gone quiet.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>

#include "server_clock.hpp"

namespace orrery::client {

class ArrivalClock {
 public:
  explicit ArrivalClock(std::uint32_t tick_rate = 1, std::uint32_t ticks_per_snapshot = 1)
      : rate_(std::max(tick_rate, 1U)), interval_(std::max(ticks_per_snapshot, 1U)) {}

  void add(std::uint64_t tick, bool paused, Clock::time_point now) {
    // Past this, a double could not tell one tick from the next.
    tick_ = std::min(static_cast<double>(tick), 0x1p52);
    paused_ = paused;
    const double time = local(now);
    while (!arrivals_.empty() &&
           (paused || time - arrivals_.front().time > rate_ || arrivals_.size() >= max_arrivals)) {
      arrivals_.pop_front();
    }
    if (!paused) {
      arrivals_.push_back({time, tick_ - time});
      offset_ = std::ranges::max(arrivals_, {}, &Arrival::offset).offset;
    }
  }

  /// It has had a snapshot.
  [[nodiscard]] bool started() const { return paused_ || !arrivals_.empty(); }
  [[nodiscard]] bool paused() const { return paused_; }
  /// That of the last snapshot.
  [[nodiscard]] double newest() const { return tick_; }
  /// Ticks in a second, and between two snapshots.
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] double interval() const { return interval_; }
  /// The client's own time, in ticks.
  [[nodiscard]] double local(Clock::time_point now) const {
    return std::chrono::duration<double>(now.time_since_epoch()).count() * rate_;
  }

  [[nodiscard]] double at(Clock::time_point now) const {
    return paused_ ? tick_ : std::min(local(now) + offset_, limit());
  }
  /// How far it goes with no further snapshot.
  [[nodiscard]] double limit() const {
    return paused_ ? tick_ : tick_ + interval_ + std::min(rate_ / 2, 64.0);
  }

  /// Moves a clock on by `elapsed` ticks, and so much faster or slower that it nears `target`
  /// within about a quarter of a second. One that is further behind than that jumps.
  [[nodiscard]] double steer(double clock, double elapsed, double target) const {
    const double settling = rate_ / 4;
    const double error = target - (clock + elapsed);
    return error > settling ? target
                            : clock + elapsed + (error * std::min(1.0, elapsed / settling));
  }

 private:
  static constexpr std::size_t max_arrivals = 128;

  struct Arrival {
    double time;
    double offset;
  };

  double rate_;
  double interval_;
  double tick_ = 0;
  bool paused_ = false;
  /// Those of the last second.
  std::deque<Arrival> arrivals_;
  double offset_ = 0;
};

}  // namespace orrery::client
