// The poses that datagrams have brought, for an Interpolation to use where snapshots are missing.
// They never enter the replica, which stays exactly what the streams say.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <orrery/client/interpolation.hpp>
#include <orrery/protocol/datagrams.hpp>

namespace orrery::client::detail {

class DatagramPoses {
 public:
  /// How long one is kept after the newest datagram's tick.
  static constexpr std::uint64_t history_ticks = 128;

  struct Sample {
    std::uint64_t tick = 0;
    Pose pose;
  };

  /// Takes those that carry on from what the replica has. So none is for an entity that has gone or
  /// is yet to come, and a jump or a change of parent waits for its snapshot.
  void add(const Replica& replica, std::uint64_t tick, std::span<const protocol::Mover> movers);

  /// Oldest first, and without the two ticks themselves.
  [[nodiscard]] std::span<const Sample> between(std::uint64_t id, std::uint64_t after,
                                                std::uint64_t before) const;

 private:
  std::unordered_map<std::uint64_t, std::vector<Sample>> samples_;
  std::uint64_t tick_ = 0;
};

}  // namespace orrery::client::detail
