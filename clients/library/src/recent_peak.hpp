// The worst of the recent delays, but for two. So steady jitter is allowed for in full, and a
// single stall does not leave the player with a long delay.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <optional>

namespace orrery::client {

class RecentPeak {
 public:
  /// Forgets those from more than `span` before `time`.
  void add(double time, double delay, double span) {
    while (!samples_.empty() &&
           (time - samples_.front().time > span || samples_.size() >= max_samples)) {
      samples_.pop_front();
    }
    samples_.push_back({time, delay});
    std::array<Sample, 3> worst{};
    std::ranges::partial_sort_copy(samples_, worst, std::greater{}, &Sample::delay, &Sample::delay);
    peak_ = (samples_.size() < enough_to_skip_some ? worst.front() : worst.back()).delay;
  }

  [[nodiscard]] std::optional<double> get() const { return peak_; }

 private:
  static constexpr std::size_t max_samples = 256;
  static constexpr std::size_t enough_to_skip_some = 10;

  struct Sample {
    double time;
    double delay;
  };

  std::deque<Sample> samples_;
  std::optional<double> peak_;
};

}  // namespace orrery::client
