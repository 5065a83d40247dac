// The time that a world's ticks have spent outside the systems' own runs, which SystemReport has.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include <orrery/ecs/detail/extension.hpp>

namespace orrery::detail {

/// Adds its own lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(std::chrono::nanoseconds& total) : total_(&total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { *total_ += std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::nanoseconds* total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The totals only grow. Read them between ticks.
struct ScheduleTimes final : Extension {
  struct System {
    /// Refreshing the spatial indexes that it reads.
    std::chrono::nanoseconds index{};
    std::chrono::nanoseconds playback{};
  };

  explicit ScheduleTimes(World& /*world*/) {}

  std::uint64_t ticks = 0;
  /// By name.
  std::map<std::string, System, std::less<>> systems;
  std::chrono::nanoseconds transforms{};
  std::chrono::nanoseconds sorting{};
};

}  // namespace orrery::detail
