// Moves packets between a UDP socket and a session's datagram lane. No error here ends anything:
// the lane just stays quiet, and the connection carries the game.
#pragma once

#include <array>
#include <functional>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <asio/steady_timer.hpp>

#include "link.hpp"
#include "session.hpp"

namespace orrery::client {

/// Destroy it only when none of its handlers can run any more. The session must outlive it.
class DatagramSocket {
 public:
  DatagramSocket(asio::io_context& io, Session& session)
      : session_(&session), socket_(io), timer_(io) {}

  /// For a new connection, which has reached this address. The link may be null.
  void aim_at(const asio::ip::tcp::endpoint& server, Link* link);
  /// Sends what the session has.
  void write();
  void close();

 private:
  /// The handler does nothing once the socket that it was for has been closed.
  template <class Handler>
  auto while_open(Handler handler) {
    return [this, handler, generation = generation_](const auto&... results) -> void {
      if (generation == generation_) {
        handler(results...);
      }
    };
  }

  void reopen();
  void read();
  void keep_time();
  void pass(Link::Way way, protocol::Bytes packet, const Link::Deliver& deliver);

  Session* session_;
  Link* link_ = nullptr;
  asio::ip::udp::endpoint server_;
  asio::ip::udp::socket socket_;
  asio::steady_timer timer_;
  /// One byte more shows that a packet is too long.
  std::array<std::byte, protocol::max_packet_bytes + 1> input_{};
  std::uint64_t generation_ = 0;
  /// The one that the socket was opened for, or 0.
  std::uint64_t handshake_ = 0;
};

}  // namespace orrery::client
