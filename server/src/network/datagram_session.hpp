// A session's use of its datagram lane: it takes the inputs that have overtaken TCP, and sends each
// snapshot's movers and predicted state. TCP carries all of that too, so nothing here can lose any.
#pragma once

#include <memory>
#include <optional>

#include "exchange/server_state.hpp"
#include "network/datagram_backoff.hpp"
#include "network/datagram_lane.hpp"
#include "players/player_connection.hpp"

namespace orrery::server {

/// Only the client's I/O thread uses it. Its arguments must outlive it.
class DatagramSession {
 public:
  /// It sends nothing to a client from which no datagram has come for this long.
  static constexpr std::chrono::seconds patience{1};
  /// With no news, it sends this often, so that the client can tell rest from a blocked port.
  static constexpr std::chrono::milliseconds heartbeat{250};

  DatagramSession(std::shared_ptr<DatagramLane> lane, ServerState& world, const FeedReader& feed,
                  ClientId client, PlayerConnection& player);
  DatagramSession(const DatagramSession&) = delete;
  DatagramSession& operator=(const DatagramSession&) = delete;
  ~DatagramSession();

  /// For an input on the connection. Returns false if a datagram has brought it already.
  bool is_first_copy(const protocol::Input& input);

  /// Takes what has arrived, and sends what is due. Returns how many bytes that was. Throws
  /// ProtocolError, as the same mistake on the connection would.
  std::size_t exchange(TimePoint now);

 private:
  void take(protocol::ClientDatagram datagram, TimePoint now);
  void set_in_use(bool in_use);
  std::size_t send(TimePoint now);
  /// How far the client's fastest stream is behind the snapshot.
  [[nodiscard]] std::uint64_t least_lag() const;

  std::shared_ptr<DatagramLane> lane_;
  ServerState* world_;
  const FeedReader* feed_;
  ClientId client_;
  PlayerConnection* player_;
  const SubscriptionUpdate* update_;

  bool in_use_ = false;
  std::optional<TimePoint> heard_at_;
  TimePoint sent_at_;
  std::uint64_t sequence_ = 0;
  std::uint64_t inputs_taken_ = 0;
  /// Of the last snapshot that has had its turn.
  std::uint64_t tick_ = 0;
  DatagramBackoff backoff_;
};

}  // namespace orrery::server
