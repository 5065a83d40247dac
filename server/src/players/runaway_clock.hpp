// Notices a client whose input clock runs on while the world is paused. Such a client names ticks
// ever further ahead for what its player is doing now, so only its newest input means anything.
// A few inputs that are sent in one go, as before stepping a world, are no sign of that.
#pragma once

#include <chrono>
#include <cstdint>

#include <orrery/protocol/play.hpp>

#include "base/clock.hpp"

namespace orrery::server {

/// The world's side of an input's arrival.
struct InputArrival {
  /// The first tick for which input is in time.
  std::uint64_t next_tick = 0;
  bool paused = false;
  TimePoint at;
};

class RunawayClock {
 public:
  /// Call it for each input that is not pinned. Returns whether to disregard the tick that it
  /// names.
  bool note(std::uint64_t tick, const InputArrival& arrival) {
    if (!arrival.paused) {
      // The client's clock stays ahead until it next reads the server's.
      running_on_ = running_on_ && tick > arrival.next_tick + usual_lead &&
                    arrival.next_tick < paused_before_ + protocol::max_input_lead;
      return running_on_;
    }
    if (arrival.next_tick != paused_before_ || arrival.at - last_at_ > longest_gap) {
      first_at_ = arrival.at;
    }
    paused_before_ = arrival.next_tick;
    last_at_ = arrival.at;
    running_on_ = running_on_ || last_at_ - first_at_ >= shortest_run;
    return running_on_;
  }

 private:
  static constexpr std::uint64_t usual_lead = 4;
  static constexpr std::chrono::milliseconds longest_gap{250};
  static constexpr std::chrono::milliseconds shortest_run{100};

  std::uint64_t paused_before_ = 0;
  /// Of the latest run of inputs that came while the world stood still.
  TimePoint first_at_;
  TimePoint last_at_;
  bool running_on_ = false;
};

}  // namespace orrery::server
