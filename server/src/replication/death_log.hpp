// The entities that were destroyed in the streams of one I/O thread. A client that skips deltas
// would otherwise see those vanish, and take them to have left its view.
//
// All streams share one bounded queue, in which each death points to the one before in its stream.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "replication/block_store.hpp"

namespace orrery::server {

class DeathLog {
 public:
  /// A minute's worth, at 20 a second.
  static constexpr std::uint64_t max_snapshots = 1200;

  /// Counts all deaths, from 1.
  using Number = std::uint64_t;
  /// A client has heard of the deaths up to both of these.
  struct Heard {
    std::uint64_t version = 0;
    std::uint64_t tick = 0;
  };

  void add(const EncodedBlock& block, std::uint64_t serial);
  /// Call it after each snapshot's blocks.
  void forget_old(std::uint64_t serial);

  /// 0 if the stream has none.
  [[nodiscard]] Number latest_in(std::uint64_t stream) const;
  /// Appends the ids of those from `latest` back that the client has not heard of, and may hold.
  void list(Number latest, Heard heard, std::vector<std::uint64_t>& ids) const;

 private:
  struct Entry {
    Death death;
    std::uint64_t stream;
    std::uint64_t version;
    std::uint64_t tick;
    std::uint64_t serial;
    Number previous;
  };

  std::deque<Entry> entries_;
  /// That of the first entry.
  Number first_ = 1;
  std::unordered_map<std::uint64_t, Number> latest_;
};

}  // namespace orrery::server
