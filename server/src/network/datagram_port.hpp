// The server's one UDP socket, and the thread that reads it for all the worlds. Strangers' packets
// get no further than this thread, so no snapshot waits for them.
#pragma once

#include <thread>

#include <asio/ip/tcp.hpp>

#include "network/datagram_router.hpp"

namespace orrery::server {

/// Binds one to the address and the port number of a TCP socket, for the caller to keep. Throws
/// std::runtime_error if it cannot.
int open_datagram_socket(const asio::ip::tcp::endpoint& beside);

/// It must outlive its router's lanes.
class DatagramPort {
 public:
  /// It closes the socket in the end. `refused` is as for the router.
  DatagramPort(int socket, std::atomic<std::uint64_t>& refused);
  DatagramPort(const DatagramPort&) = delete;
  DatagramPort& operator=(const DatagramPort&) = delete;
  ~DatagramPort();

  [[nodiscard]] DatagramRouter& router() { return router_; }

 private:
  void read_until(const std::stop_token& stop);
  void send(protocol::Bytes packet, const DatagramPath& path) const;

  int socket_;
  DatagramRouter router_;
  std::jthread thread_;
};

}  // namespace orrery::server
