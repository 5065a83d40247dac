// Warnings about peers. Strangers decide how many there are, so they must not be able to flood the
// log.
#pragma once

#include <mutex>
#include <string>

#include "base/clock.hpp"
#include "base/log.hpp"

namespace orrery::server {

/// Any thread may use it. The log must outlive it.
class PeerWarnings {
 public:
  explicit PeerWarnings(Log& log) : log_(&log) {}

  void warn(const std::string& text) {
    constexpr int most_per_second = 10;
    const std::scoped_lock lock(mutex_);
    if (const TimePoint now = Clock::now(); now - since_ >= std::chrono::seconds(1)) {
      since_ = now;
      count_ = 0;
    }
    if (++count_ <= most_per_second) {
      log_->warn(count_ < most_per_second ? text : text + "; more this second are not logged");
    }
  }

 private:
  Log* log_;
  std::mutex mutex_;
  TimePoint since_;
  int count_ = 0;
};

}  // namespace orrery::server
