// Moves bytes between a socket and a session, on an io_context that one thread runs.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include <orrery/client/address.hpp>

#include "session.hpp"

namespace orrery::client {

/// Throws ConnectionError.
std::vector<asio::ip::tcp::endpoint> resolve(const Address& address);

/// Destroy it only while its io_context is not running, and do not run that again.
class Connection {
 public:
  /// It gives up on a server that sends nothing for this long.
  static constexpr std::chrono::seconds patience{10};

  using EndHandler = std::function<void(const std::string& why)>;

  Connection(asio::io_context& io, Session session, EndHandler on_end);

  void open(const Address& address, const std::vector<asio::ip::tcp::endpoint>& endpoints);

  /// Throws ProtocolError if a view is not valid.
  void set_views(std::vector<protocol::View> views);

  [[nodiscard]] const Session& session() const { return session_; }

 private:
  void read();
  void write();
  void keep_alive();
  void end(const std::string& why);

  Session session_;
  EndHandler on_end_;
  std::string server_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  std::array<std::byte, 32768> input_{};
  /// Empty unless a write is under way.
  std::vector<std::byte> output_;
  std::chrono::seconds silence_{0};
  bool ended_ = false;
};

}  // namespace orrery::client
