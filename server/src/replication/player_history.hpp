// What became of a client's player in the last few snapshots. A slow stream shows the player as it
// was some snapshots ago, and only the inputs up to then may be confirmed.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "replication/feed.hpp"

namespace orrery::server {

class PlayerHistory {
 public:
  struct Entry {
    /// It holds from this tick to that of the next entry.
    std::uint64_t since = 0;
    PlayerState state;
  };

  void add(std::uint64_t tick, const PlayerState& state) {
    if (state != entries_.front().state) {
      std::ranges::rotate(entries_, std::prev(entries_.end()));
      entries_.front() = {tick, state};
      size_ = std::min(size_ + 1, entries_.size());
    }
  }

  /// Newest first.
  [[nodiscard]] std::span<const Entry> entries() const { return std::span(entries_).first(size_); }

 private:
  /// It reaches back to when the slowest tier was last due.
  std::array<Entry, (std::size_t{1} << (protocol::tier_count - 1)) + 1> entries_{};
  std::size_t size_ = 0;
};

}  // namespace orrery::server
