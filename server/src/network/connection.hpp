// Moves bytes between a socket and a handler. Writes never block and never queue: what the
// socket will not take stays with the handler until the socket is writable again.
#pragma once

#include <array>
#include <memory>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include "network/connection_handler.hpp"

namespace orrery::server {

/// Only the thread of its socket uses it. Its pending operations keep it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  explicit Connection(asio::ip::tcp::socket socket);

  /// For when it is known who is behind it. It keeps `hold` for as long as it is open.
  void identify(const asio::ip::tcp::endpoint& peer, std::shared_ptr<void> hold);
  /// It counts as a client by keeping `place` until it is ending.
  void set_client(std::shared_ptr<void> place) { place_ = std::move(place); }

  void start(std::unique_ptr<ConnectionHandler> handler);
  /// Closes this one, but not its socket, and gives one that goes on in its place on another
  /// thread. That one starts with `flush`. No read may be under way.
  std::shared_ptr<Connection> move_to(asio::io_context& io);
  /// Writes what the handler has, as far as the socket takes it.
  void flush();
  void check_deadlines(TimePoint now);
  void shut_down(TimePoint now);
  /// At once, and with no goodbye. It must be open.
  void close();

  [[nodiscard]] const asio::ip::tcp::endpoint& peer() const { return peer_; }
  [[nodiscard]] TimePoint opened_at() const { return opened_at_; }
  [[nodiscard]] bool closed() const { return handler_ == nullptr; }
  [[nodiscard]] int descriptor() { return socket_.native_handle(); }
  /// Once it is closed: who the peer was and what it did wrong, or nothing.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  void read();
  void on_read(const std::error_code& error, std::size_t size);
  void close_unless_reading();
  void await_writable();
  void finish_writing();

  asio::ip::tcp::socket socket_;
  asio::ip::tcp::endpoint peer_;
  TimePoint opened_at_ = Clock::now();
  std::unique_ptr<ConnectionHandler> handler_;
  std::shared_ptr<void> hold_;
  std::shared_ptr<void> place_;
  std::string complaint_;
  bool reading_ = false;
  bool awaiting_writable_ = false;
  bool peer_finished_ = false;
  bool write_failed_ = false;
  std::array<std::byte, 4096> input_{};
};

std::string to_string(const asio::ip::tcp::endpoint& endpoint);

}  // namespace orrery::server
