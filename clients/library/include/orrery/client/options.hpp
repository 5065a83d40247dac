// What a client asks of a server, and what it wants to be told.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <orrery/client/replica.hpp>
#include <orrery/protocol/view.hpp>

namespace orrery::client {

struct Options {
  protocol::Encoding encoding = protocol::Encoding::packed;
  /// The secret that opens a seat in the world, or 0 for a spectator.
  std::uint64_t seat_key = 0;
  /// The whole world, unless they are replaced.
  std::vector<protocol::View> views{protocol::View{}};
  /// About the most that a server can make the client allocate. Past it, the connection ends.
  std::size_t max_memory = std::size_t{2} << 30;

  ReplicaEvents events{};
  /// Called after each snapshot's events. It may not throw.
  std::function<void(const Replica&)> on_snapshot{};
};

}  // namespace orrery::client
