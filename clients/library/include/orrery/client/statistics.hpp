// Counters of one client, over all its connections.
#pragma once

#include <chrono>
#include <cstdint>

#include <orrery/protocol/detail/binding.hpp>

namespace orrery::client {

/// A client's traffic and health, as Client::statistics gives them.
struct Statistics {
  /// The bytes that have arrived, by TCP and in datagrams.
  std::uint64_t bytes_received = 0;
  /// How many snapshots have been applied.
  std::uint64_t snapshots = 0;
  /// How many times a stream differed from the server's after a snapshot, and was fetched again.
  std::uint64_t desyncs = 0;
  /// How many times the client has connected again after losing its connection.
  std::uint64_t reconnections = 0;
  /// The latest round trip. It includes the wait behind any snapshot that was on its way.
  std::chrono::nanoseconds round_trip{};
  /// True while datagrams are arriving. Otherwise TCP carries everything by itself.
  bool uses_udp = false;
  /// How many datagrams have arrived in order.
  std::uint64_t datagrams = 0;

  ORRERY_DETAIL_BOUND_MEMBERS(bytes_received, snapshots, desyncs, reconnections, round_trip)
};

}  // namespace orrery::client

ORRERY_DETAIL_BINDING(orrery::client::Statistics, 5);
