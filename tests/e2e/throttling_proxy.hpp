// Relays one client to a server on the loopback address, and passes the server's bytes on only as
// far as it is allowed. The rest waits in a buffer with no limit, as on a bloated link.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

#include "e2e/raw_socket.hpp"

namespace orrery::test {

class ThrottlingProxy {
 public:
  explicit ThrottlingProxy(std::uint16_t server_port) {
    listener_.listen();
    thread_ = std::jthread([=, this](const std::stop_token& stop) { relay(server_port, stop); });
  }

  [[nodiscard]] std::string address() const {
    return "127.0.0.1:" + std::to_string(listener_.port());
  }

  /// From now on it passes this much more, and no more. What was allowed before is forgotten.
  void allow(std::int64_t bytes) { allowance_ = bytes; }

 private:
  void relay(std::uint16_t server_port, const std::stop_token& stop) {
    const RawSocket client = listener_.accept();
    const RawSocket server = RawSocket::connect(server_port);
    std::string up;
    std::string down;
    while (!stop.stop_requested()) {
      up += client.read_available();
      up.erase(0, server.send_some(up));
      down += server.read_available();
      const auto allowed = static_cast<std::size_t>(std::max<std::int64_t>(0, allowance_));
      const std::size_t sent = client.send_some(std::string_view(down).substr(0, allowed));
      down.erase(0, sent);
      allowance_ -= static_cast<std::int64_t>(sent);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  RawSocket listener_ = RawSocket::reserve_port();
  std::atomic<std::int64_t> allowance_{INT64_MAX};
  std::jthread thread_;
};

}  // namespace orrery::test
