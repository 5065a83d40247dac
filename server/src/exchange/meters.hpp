// What a world measures for /metrics and /healthz, beyond the counters of its state.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace orrery::server {

struct Readings {
  /// The upper bounds of the tick times' buckets, in seconds.
  static constexpr std::array<double, 12> tick_bounds{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004,
                                                      0.008,  0.0167,  0.0333, 0.1,   0.25,  1};

  struct System {
    std::string name;
    std::uint64_t runs;
    double seconds;
  };

  /// Not cumulative. The last has no bound.
  std::array<std::uint64_t, tick_bounds.size() + 1> ticks{};
  double tick_seconds = 0;
  std::vector<System> systems;
  double journal_lag_seconds = 0;
  /// Empty while the disk is well.
  std::string trouble;

  void add_tick(std::chrono::duration<double> time) {
    ++ticks.at(static_cast<std::size_t>(std::ranges::lower_bound(tick_bounds, time.count()) -
                                        tick_bounds.begin()));
    tick_seconds += time.count();
  }
};

/// The tick thread changes the readings, and any thread copies them.
class Meters {
 public:
  template <class Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(readings_);
  }

  [[nodiscard]] Readings read() const {
    const std::scoped_lock lock(mutex_);
    return readings_;
  }

 private:
  mutable std::mutex mutex_;
  Readings readings_;
};

}  // namespace orrery::server
