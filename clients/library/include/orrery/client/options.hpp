// What a client asks of a server, and what it wants to be told.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <orrery/client/replica.hpp>
#include <orrery/protocol/answer.hpp>
#include <orrery/protocol/encoding.hpp>
#include <orrery/protocol/struct.hpp>
#include <orrery/protocol/tls.hpp>
#include <orrery/protocol/view.hpp>

namespace orrery::client {

struct Options {
  protocol::Encoding encoding = protocol::Encoding::packed;
  /// It connects over TLS, and checks the server's certificate and name:
  /// `protocol::TlsContext::for_client("")`, or with a file of the authorities to trust.
  std::optional<protocol::TlsContext> tls{};
  /// Its join token, if the server wants one.
  std::string token{};
  /// Empty for the server's first.
  std::string world{};

  // With none of these three it is a spectator.
  /// It joins as a player, with these fields of the join payload.
  std::optional<protocol::Fields> join{};
  /// It takes back a player, by what `Client::resume_token` last gave.
  std::string resume{};
  /// It is the service of this name.
  std::string service{};

  /// How long it tries to connect again after losing its connection. By default that is the
  /// server's grace period for a player or a service, and not at all for a spectator, but at least
  /// a minute if the server has said that it is reloading.
  std::optional<std::chrono::milliseconds> retry_for{};

  /// The whole world, unless they are replaced.
  std::vector<protocol::View> views{protocol::View{}};
  /// About the most that a server can make the client allocate. Past it, the connection ends.
  std::size_t max_memory = std::size_t{2} << 30;

  // None of these may throw.
  EntityCallbacks on_entity{};
  /// Called after each snapshot's `on_entity`.
  std::function<void(const Replica&)> on_snapshot{};
  /// Called once for each command, in order, and again for one that a server's crash undid.
  std::function<void(const protocol::Answer&)> on_answer{};
  std::function<void(std::uint64_t tick, const protocol::Struct& event)> on_event{};

  /// The file of a library that orrery_add_predictor has made. It is code, and runs in this
  /// process. A predicted system's events then come to `on_event` as the input that causes them is
  /// sent.
  std::string predictor{};

  /// It asks for a datagram lane beside TCP, so that a lost packet holds up no input, no predicted
  /// state and no pose of a near mover. Without `tls`, the lane's key travels in the clear.
  bool udp = false;

  /// It asks for a match, as a player. Client's constructor then returns as soon as it is waiting,
  /// with no schema yet: poll until it is connected. With `world`, it asks for a seat in that
  /// match.
  std::string queue{};
  /// Those who give one key are placed together, once `party_size` of them are waiting.
  std::string party{};
  std::uint16_t party_size = 0;
  /// It starts a match that others can join only with its `Client::code`.
  bool is_private = false;
  /// That of someone else's private match.
  std::string code{};
  /// For a seat that a backend has reserved in `world`.
  std::string ticket{};
};

}  // namespace orrery::client
