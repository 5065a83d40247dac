// A client's shortest round trip of the last few seconds. A client can hold an echo back but cannot
// give one early, so this grows only if it holds back every one.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/clock.hpp"

namespace orrery::server {

class LeastRoundTrip {
 public:
  /// An echo counts until the end of the period after its own.
  static constexpr std::chrono::seconds period{2};
  static constexpr std::chrono::seconds longest{2};

  void add(Clock::duration delay, TimePoint now) {
    delay = std::min<Clock::duration>(delay, longest);
    if (!started_at_ || now - *started_at_ >= period) {
      before_ = started_at_ ? current_ : delay;
      current_ = delay;
      started_at_ = now;
    }
    current_ = std::min(current_, delay);
  }

  /// It is 0 for a client that has given no echo.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::min(before_, current_)).count();
  }

 private:
  std::optional<TimePoint> started_at_;
  Clock::duration before_{};
  Clock::duration current_{};
};

}  // namespace orrery::server
