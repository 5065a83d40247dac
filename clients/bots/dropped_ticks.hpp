// Counts a server's dropped ticks from its pongs, whose clock falls behind by exactly those.
//
// A pong bounds the offset between that clock and ours from both sides. Only a fall below an
// earlier lower bound is counted, so the count is never too high, and it is too low by no more than
// a round trip's worth.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>

namespace orrery::bots {

/// Any thread may use it.
class DroppedTicks {
 public:
  struct Reading {
    std::uint64_t epoch = 0;
    std::uint32_t tick_rate = 0;
    /// The server read its clock between these two.
    std::chrono::steady_clock::time_point earliest;
    std::chrono::steady_clock::time_point latest;
    std::uint64_t nanoseconds = 0;
  };

  /// Returns how many more it shows to have been dropped.
  double add(const Reading& reading);

 private:
  struct Bound {
    double offset;
    std::chrono::steady_clock::time_point at;
  };

  std::mutex mutex_;
  std::map<std::uint64_t, Bound> by_epoch_;
};

}  // namespace orrery::bots
