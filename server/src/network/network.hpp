// The I/O thread: it listens on the client port and the HTTP port, and owns every connection.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include <orrery/protocol/tls.hpp>

#include "network/http_guard.hpp"
#include "network/limits.hpp"

namespace orrery::server {

class WorldDirectory;
class Log;
struct ServerState;

struct NetworkOptions {
  std::string bind = "127.0.0.1";
  /// For either port, 0 takes any free one.
  std::uint16_t port = 7777;
  std::uint16_t http_port = 7778;
  Limits limits{};
  HttpOptions http{};
  /// For both ports.
  std::optional<protocol::TlsContext> tls{};
};

class Network {
 public:
  /// Throws InputError for a bad address, and std::runtime_error if a port cannot be had.
  Network(const NetworkOptions& options, WorldDirectory& worlds, Log& log);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  /// Says goodbye to the clients, and gives them a moment to hear it.
  ~Network();

  /// Logs where it listens, and the admin token if it has made one up.
  void announce() const;
  [[nodiscard]] std::string http_url() const;

  /// Any thread: tells a world's connections, and those that wait for an answer over HTTP, that
  /// there is something new. The world may be null. It does not block.
  void wake(const std::shared_ptr<ServerState>& world);

  /// Any thread: sends the clients away, and gives new connections another state. Requests that are
  /// under way stay with the old one, which must live until the result is ready.
  std::future<void> hand_over(ServerState& next);

 private:
  class Thread;

  std::unique_ptr<Thread> thread_;
};

}  // namespace orrery::server
