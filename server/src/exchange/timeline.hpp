// The controls of a recording that is being served. Any thread may use them and none waits: the
// tick thread acts on a request before its next tick.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>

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
    sought_ = tick;
    return true;
  }

  /// It pauses by itself at the last tick.
  void set_playing(bool playing) { playing_ = playing; }
  [[nodiscard]] bool playing() const { return playing_; }

  /// For the tick thread.
  std::optional<std::uint64_t> take_seek() {
    const std::uint64_t tick = sought_.exchange(none);
    return tick != none ? std::optional(tick) : std::nullopt;
  }

 private:
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t first_tick_;
  std::uint64_t last_tick_;
  std::atomic<std::uint64_t> sought_{none};
  std::atomic<bool> playing_{true};
};

}  // namespace orrery::server
