// Asking for a match, waiting for it, and being sent on to another world.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {

/// For a queue's name, a party's key, a code and a ticket.
inline constexpr std::size_t max_key_bytes = 64;

/// With a queue, the server answers a Hello with Waiting, and then sends the client on.
struct MatchRequest {
  std::string queue{};
  /// Those who give one key are placed together, once `party_size` of them are waiting.
  std::string party{};
  std::uint16_t party_size = 0;
  /// For a match that only those can join who have its code, which the server makes up.
  bool is_private = false;
  /// That of someone else's private match.
  std::string code{};

  bool operator==(const MatchRequest&) const = default;
};

/// It comes at once, and then every second.
struct Waiting {
  /// How many are waiting for the same match, and how many it takes to start one.
  std::uint32_t waiting = 0;
  std::uint32_t needed = 0;
  /// Of a private match.
  std::string code{};

  bool operator==(const Waiting&) const = default;
};

/// Where a Goodbye with the reason `moved` sends a client.
struct Destination {
  std::string world{};
  /// For the next Hello, after which the client joins anew. With none, it resumes its player there.
  std::string ticket{};
  /// Empty for the host that the client is connected to.
  std::string host{};
  /// Both are 0 if it is to connect just as it did this time.
  std::uint16_t port = 0;
  std::uint16_t http_port = 0;
  /// If there is one, a WebSocket goes here instead.
  std::string url{};

  bool operator==(const Destination&) const = default;
};

Frame encode(const Waiting& message);

}  // namespace orrery::protocol
