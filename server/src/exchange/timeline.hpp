// The controls of a recording that is being served. Any thread may use them, and the
// tick thread acts on a request before its next tick.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>

namespace orrery::server {

class Timeline {
 public:
  Timeline(std::uint64_t first_tick, std::uint64_t last_tick)
      : first_tick_(first_tick), last_tick_(last_tick) {}

  [[nodiscard]] std::uint64_t first_tick() const { return first_tick_; }
  [[nodiscard]] std::uint64_t last_tick() const { return last_tick_; }

  /// Goes to the tick and pauses there. Of several requests in a row the last counts. It returns
  /// false, and does nothing, if the tick is outside the recording.
  bool seek(std::uint64_t tick) {
    if (tick < first_tick_ || tick > last_tick_) {
      return false;
    }
    playing_ = false;
    const std::scoped_lock lock(mutex_);
    destination_ = tick;
    taken_ = false;
    return true;
  }

  /// The tick of the last seek, until the world that clients see has got as near to it as it can.
  [[nodiscard]] std::optional<std::uint64_t> destination() const {
    const std::scoped_lock lock(mutex_);
    return destination_;
  }

  /// It pauses by itself at the last tick.
  void set_playing(bool playing) { playing_ = playing; }
  [[nodiscard]] bool playing() const { return playing_; }

  // For the tick thread.

  std::optional<std::uint64_t> take_seek() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(taken_, true) ? std::nullopt : destination_;
  }

  /// The seek that was last taken is over.
  void arrive() {
    const std::scoped_lock lock(mutex_);
    if (taken_) {
      destination_.reset();
    }
  }

 private:
  std::uint64_t first_tick_;
  std::uint64_t last_tick_;
  mutable std::mutex mutex_;
  std::optional<std::uint64_t> destination_;
  bool taken_ = true;
  std::atomic<bool> playing_{true};
};

}  // namespace orrery::server
