// The I/O thread: it listens on the client port and the HTTP port, and owns every connection.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <string>

#include "network/http_guard.hpp"

namespace orrery::server {

class Log;
struct ServerState;

struct NetworkOptions {
  std::string bind = "127.0.0.1";
  /// For either port, 0 takes any free one.
  std::uint16_t port = 7777;
  std::uint16_t http_port = 7778;
  std::size_t max_clients = 10'000;
  HttpOptions http{};
};

class Network {
 public:
  /// Throws InputError for a bad address, and std::runtime_error if a port cannot be had.
  Network(const NetworkOptions& options, ServerState& state, Log& log);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  /// Says goodbye to the clients, and gives them a moment to hear it.
  ~Network();

  /// As HOST:PORT.
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] const std::string& http_address() const { return http_address_; }

  /// Any thread: tells the connections that the feed has a new snapshot. It does not block.
  void wake();

  /// Any thread: sends the clients away, and gives new connections another state. Requests that are
  /// under way stay with the old one, which must live until the result is ready.
  std::future<void> hand_over(ServerState& next);

 private:
  class Thread;

  std::unique_ptr<Thread> thread_;
  std::string address_;
  std::string http_address_;
};

}  // namespace orrery::server
