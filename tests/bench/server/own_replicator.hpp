// Orrery's side of the replication benchmarks: the real publisher and sessions, on one thread.
#pragma once

#include <deque>

#include "network/session.hpp"
#include "replication/publisher.hpp"
#include "replicator.hpp"
#include "session.hpp"

namespace orrery::bench {

/// It counts all that the server does for a snapshot, up to the write to each socket.
class OwnReplicator final : public Replicator {
 public:
  /// One client for each view. With none, one client sees everything.
  OwnReplicator(std::size_t movers, protocol::Encoding encoding,
                std::span<const protocol::View> views);

  [[nodiscard]] server::ServerState& state() { return state_; }
  /// A snapshot, with no tick before it.
  void snapshot() override;

 private:
  struct Link {
    server::Session server;
    client::Session client;

    Link(server::ServerState& state, client::Options options)
        : server(state, server::Clock::now()), client("bench", std::move(options)) {}
  };

  std::uint64_t mistakes() override;

  server::ServerState state_;
  server::Publisher publisher_;
  protocol::View first_view_;
  std::deque<Link> links_;
  std::uint64_t tick_ = 0;
  server::TimePoint now_ = server::Clock::now();
};

}  // namespace orrery::bench
