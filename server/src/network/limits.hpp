// The operator's bounds on what one peer can ask of the server.
#pragma once

#include <chrono>
#include <cstddef>

#include <orrery/protocol/frame.hpp>

#include "base/clock.hpp"

namespace orrery::server {

struct Limits {
  /// On the client port, and as WebSockets.
  std::size_t clients = 10'000;
  /// On both ports together, from one IPv4 address or one IPv6 /64. It also bounds an
  /// address's players in each world, which outlast their connections.
  std::size_t per_address = 10'000;
  /// For the handshake, and for any one frame from its first byte to its last.
  double handshake_seconds = 5;
  /// Of a client that is not a service.
  std::size_t frame_bytes = protocol::max_client_payload;
  /// Per second. Of those that come faster, only the latest is kept, and it waits.
  double view_rate = 20;
  std::size_t http_body_bytes = std::size_t{64} << 10;
  /// For a request to arrive, for a world to take it up, and for each part of the response.
  double http_seconds = 5;
};

inline Clock::duration duration_of(double seconds) {
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace orrery::server
