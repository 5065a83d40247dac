#include "base/tick_times.hpp"

#include <algorithm>

namespace orrery::server {

void TickTimes::add(Clock::duration time) {
  constexpr std::size_t max_samples = std::size_t{1} << 18;
  ++count_;
  max_ = std::max(max_, time);
  if (samples_.size() < max_samples) {
    samples_.push_back(time);
  } else if (const std::uint64_t slot = random_.bits() % count_; slot < max_samples) {
    samples_[slot] = time;
  }
}

TickTimes::Summary TickTimes::summary() const {
  if (samples_.empty()) {
    return {};
  }
  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::vector<Clock::duration> sorted = samples_;
  std::ranges::sort(sorted);
  const auto percentile = [&](std::size_t percent) {
    return Milliseconds(sorted[((sorted.size() * percent + 99) / 100) - 1]).count();
  };
  return {percentile(50), percentile(99), Milliseconds(max_).count()};
}

}  // namespace orrery::server
