// Counters of one client, over all its connections.
#pragma once

#include <chrono>
#include <cstdint>

namespace orrery::client {

struct Statistics {
  std::uint64_t bytes_received = 0;
  std::uint64_t snapshots = 0;
  /// Snapshots after which a stream differed from the server's, and was fetched again.
  std::uint64_t desyncs = 0;
  std::uint64_t reconnections = 0;
  /// The latest. It includes the wait behind any snapshot that was on its way.
  std::chrono::nanoseconds round_trip{};
  /// Datagrams are arriving. If not, TCP carries everything by itself.
  bool uses_udp = false;
  /// Those that came in order. Their bytes are in `bytes_received`.
  std::uint64_t datagrams = 0;
};

}  // namespace orrery::client
