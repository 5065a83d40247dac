// Sends a client fewer datagrams while many of them are lost, so that they do not crowd out TCP on
// a link that is full. The loss of a poor radio link is no sign of that, and slows nothing down.
#pragma once

#include <algorithm>
#include <cstdint>

namespace orrery::server {

class DatagramBackoff {
 public:
  /// Loss is judged over so many datagrams at least.
  static constexpr std::uint64_t window = 16;
  static constexpr std::uint64_t longest_interval = 8;

  /// The client has had `received` of the datagrams up to `newest`. Returns how many more than
  /// before are now known to be lost.
  std::uint64_t report(std::uint64_t newest, std::uint64_t received) {
    if (newest < newest_ + window) {
      return 0;
    }
    const std::uint64_t sent = newest - newest_;
    const std::uint64_t lost = sent - std::min(sent, received - std::min(received, received_));
    newest_ = newest;
    received_ = received;
    if (4 * lost > sent) {
      interval_ = std::min(2 * interval_, longest_interval);
    } else if (8 * lost <= sent) {
      interval_ = std::max<std::uint64_t>(interval_ / 2, 1);
    }
    return lost;
  }

  /// Whether the world's snapshot of this number, from 1, gets a datagram. They are those at which
  /// the slower tiers are due, whose movers would otherwise fall into the gaps every time.
  [[nodiscard]] bool takes_turn(std::uint64_t serial) const {
    return (serial - 1) % interval_ == 0;
  }

 private:
  // Where the window began.
  std::uint64_t newest_ = 0;
  std::uint64_t received_ = 0;
  /// In snapshots.
  std::uint64_t interval_ = 1;
};

}  // namespace orrery::server
