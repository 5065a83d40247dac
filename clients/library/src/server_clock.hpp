// Estimates the server's simulated time from pings. A reading is taken to be from the middle of its
// round trip, so the quickest of the recent trips gives the least error.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace orrery::client {

using Clock = std::chrono::steady_clock;

class ServerClock {
 public:
  void add(Clock::time_point sent_at, Clock::time_point received_at, std::uint64_t nanoseconds) {
    const double margin = Seconds(received_at - sent_at).count() / 2;
    const Reading fresh{(static_cast<double>(nanoseconds) / 1e9) - seconds_of(sent_at) - margin,
                        margin};
    // A server that drops ticks sets its clock back, and the readings from before no longer agree.
    std::erase_if(readings_, [&](const Reading& old) {
      return std::abs(old.offset - fresh.offset) > old.margin + fresh.margin;
    });
    if (readings_.size() == max_readings) {
      readings_.erase(readings_.begin());
    }
    readings_.push_back(fresh);
  }

  /// Since tick 0. Nothing before the first reading.
  [[nodiscard]] std::optional<double> seconds(Clock::time_point now) const {
    if (readings_.empty()) {
      return std::nullopt;
    }
    return seconds_of(now) + std::ranges::min(readings_, {}, &Reading::margin).offset;
  }

 private:
  using Seconds = std::chrono::duration<double>;
  static constexpr std::size_t max_readings = 8;

  struct Reading {
    double offset;
    double margin;
  };

  static double seconds_of(Clock::time_point time) {
    return Seconds(time.time_since_epoch()).count();
  }

  std::vector<Reading> readings_;
};

}  // namespace orrery::client
