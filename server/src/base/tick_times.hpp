// How long ticks took, as percentiles. Memory is bounded: a very long run is sampled evenly.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/random.hpp>

#include "base/clock.hpp"

namespace orrery::server {

class TickTimes {
 public:
  /// In milliseconds. All are 0 if there were no ticks.
  struct Summary {
    double p50 = 0;
    double p99 = 0;
    double max = 0;
  };

  void add(Clock::duration time);
  [[nodiscard]] Summary summary() const;

 private:
  std::vector<Clock::duration> samples_;
  std::uint64_t count_ = 0;
  Clock::duration max_{};
  Random random_{0};
};

}  // namespace orrery::server
