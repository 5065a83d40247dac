// Moves bytes between a socket and a handler. Writes never block and never queue: what the
// socket will not take stays with the handler until the socket is writable again.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include <asio/ip/tcp.hpp>

#include "network/connection_handler.hpp"

namespace orrery::server {

/// Only the I/O thread uses it. Its pending operations keep it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// It keeps `hold` for as long as it is open.
  Connection(asio::ip::tcp::socket socket, std::shared_ptr<void> hold);

  /// Called once a handler has handed over to its successor. Set it if one may.
  std::function<void(const std::shared_ptr<Connection>&)> on_handover;

  void start(std::unique_ptr<ConnectionHandler> handler);
  /// Writes what the handler has, as far as the socket takes it.
  void flush();
  void check_deadlines(TimePoint now);
  void shut_down(TimePoint now);
  /// At once, and with no goodbye. It must be open.
  void close();

  [[nodiscard]] const asio::ip::tcp::endpoint& peer() const { return peer_; }
  [[nodiscard]] TimePoint opened_at() const { return opened_at_; }
  [[nodiscard]] bool closed() const { return handler_ == nullptr; }
  [[nodiscard]] bool active() const { return !closed() && !handler_->ending(); }
  /// Once it is closed: who the peer was and what it did wrong, or nothing.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  void read();
  void on_read(const std::error_code& error, std::size_t size);
  void await_writable();
  void finish_writing();

  asio::ip::tcp::socket socket_;
  asio::ip::tcp::endpoint peer_;
  TimePoint opened_at_ = Clock::now();
  std::unique_ptr<ConnectionHandler> handler_;
  std::shared_ptr<void> hold_;
  std::array<std::byte, 4096> input_{};
  std::string complaint_;
  bool reading_ = false;
  bool awaiting_writable_ = false;
  bool peer_finished_ = false;
};

std::string to_string(const asio::ip::tcp::endpoint& endpoint);

}  // namespace orrery::server
