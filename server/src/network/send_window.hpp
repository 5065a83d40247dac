// How much a client's link can take. A socket says little about that, because buffers along the way
// swallow seconds of data. So the client echoes some snapshots, and the bytes on their way are kept
// to what the link delivers in its round trip and a short wait.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "base/clock.hpp"

namespace orrery::server {

class SendWindow {
 public:
  static constexpr std::size_t initial_size = std::size_t{64} << 10;
  static constexpr std::size_t min_size = std::size_t{2} << 10;
  static constexpr std::size_t max_size = std::size_t{64} << 20;
  /// The wait in buffers that it aims for on a link that is full.
  static constexpr std::chrono::milliseconds target_delay{200};
  /// A longer one is taken for a wait in buffers.
  static constexpr std::chrono::seconds max_round_trip{2};
  /// An echo costs both sides about as much as a snapshot, so a client at ease gives few.
  static constexpr std::chrono::milliseconds echo_interval{250};

  /// How many more bytes may go now.
  [[nodiscard]] std::size_t budget(TimePoint now) const;
  /// How many of those may be other than snapshots, for which a quarter of the window is kept.
  [[nodiscard]] std::size_t spare(TimePoint now) const;
  /// Whether the next snapshot, with this many bytes, should ask for an echo.
  [[nodiscard]] bool wants_echo(std::size_t bytes, TimePoint now) const;
  [[nodiscard]] bool awaits_echo() const { return !echoes_.empty(); }
  /// Of the last echo, with any wait in buffers.
  [[nodiscard]] std::optional<Clock::duration> round_trip() const { return last_delay_; }

  /// `echo` is the tick that the client will name, if it has been asked to.
  void sent(std::size_t bytes, std::optional<std::uint64_t> echo, TimePoint now);
  /// Returns false if no echo up to that tick was awaited.
  bool echoed(std::uint64_t tick, TimePoint now);

 private:
  struct Echo {
    std::uint64_t tick;
    TimePoint asked_at;
    /// All bytes up to the end of its snapshot, and those of them that were then unconfirmed.
    std::uint64_t sent;
    std::uint64_t in_flight;
  };

  std::deque<Echo> echoes_;
  std::size_t size_ = initial_size;
  std::uint64_t sent_ = 0;
  std::uint64_t confirmed_ = 0;
  std::uint64_t sent_at_last_ask_ = 0;
  TimePoint last_asked_at_;
  /// The round trip of the link when it is empty.
  std::optional<Clock::duration> base_delay_;
  std::optional<Clock::duration> last_delay_;
};

}  // namespace orrery::server
