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
#include <orrery/protocol/detail/binding.hpp>
#include <orrery/protocol/encoding.hpp>
#include <orrery/protocol/struct.hpp>
#include <orrery/protocol/tls.hpp>
#include <orrery/protocol/view.hpp>

namespace orrery::client {

/// The settings of a Client. With none of `join`, `resume`, `service` and `queue`, the client is a
/// spectator. No callback may throw.
struct Options {
  /// How the server writes snapshots for this client.
  protocol::Encoding encoding = protocol::Encoding::packed;
  /// If set, the client connects over TLS, and checks the server's certificate and name. Make it
  /// with protocol::TlsContext::for_client.
  std::optional<protocol::TlsContext> tls{};
  /// The join token, for a server that wants one.
  std::string token{};
  /// The name of the world to connect to. Empty means the server's first world.
  std::string world{};

  /// If set, the client joins as a player, with these fields of the join payload.
  std::optional<protocol::Fields> join{};
  /// If set, the client takes back a player, by the token that Client::resume_token last gave.
  std::string resume{};
  /// If set, the client is the service of this name.
  std::string service{};

  /// How long the client tries to reconnect after losing its connection. The default is the
  /// server's grace period for a player or a service, and no time for a spectator, but at least a
  /// minute if the server has said that it is reloading.
  std::optional<std::chrono::milliseconds> retry_for{};

  /// The parts of the world to get. The default is one view of the whole world.
  std::vector<protocol::View> views{protocol::View{}};
  /// About the most bytes that a server can make the client allocate: 2 GiB by default. Past it,
  /// the connection ends.
  std::size_t max_memory = std::size_t{2} << 30;

  /// Called for each entity that enters, changes, leaves or is destroyed.
  EntityCallbacks on_entity{};
  /// Called once each snapshot is applied, after that snapshot's `on_entity`.
  std::function<void(const Replica&)> on_snapshot{};
  /// Called with each command's answer, in order, and again for a command that a server's crash
  /// undid.
  std::function<void(const protocol::Answer&)> on_answer{};
  /// Called for each event, in order, with the tick in which it happened.
  std::function<void(std::uint64_t tick, const protocol::Struct& event)> on_event{};

  /// The path of a library that `orrery_add_predictor` has made, which turns prediction on. The
  /// library is code, and runs in this process. A predicted system's events then come to `on_event`
  /// as the input that causes them is sent.
  std::string predictor{};

  /// If true, the client asks for UDP beside TCP, so that a lost packet holds up no input, no
  /// predicted state and no pose of a nearby mover. Without `tls`, the datagrams' key travels in
  /// the clear.
  bool udp = false;

  /// If set, the client asks this queue for a match, as a player. Client's constructor then returns
  /// as soon as it is waiting, with no schema yet: poll until it is connected. With `world`, it
  /// asks for a seat in that match.
  std::string queue{};
  /// A party's key. Clients that give the same key are placed together, once `party_size` of them
  /// are waiting.
  std::string party{};
  /// The number of players in the party, including this one.
  std::uint16_t party_size = 0;
  /// If true, the client starts a private match, which others can join only with its Client::code.
  bool is_private = false;
  /// The code of someone else's private match, to join that match.
  std::string code{};
  /// The ticket for a seat that a backend has reserved in `world`.
  std::string ticket{};

  ORRERY_DETAIL_BOUND_MEMBERS(encoding, tls, token, world, join, resume, service, retry_for, views,
                              max_memory, on_entity, on_snapshot, on_answer, on_event)
};

}  // namespace orrery::client

ORRERY_DETAIL_BINDING(orrery::client::Options, 14);
