// The network's threads. One listens on the client port and the HTTP port, answers HTTP, and shakes
// hands with clients. It then hands each to one of the I/O threads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <orrery/protocol/tls.hpp>

#include "network/address_range.hpp"
#include "network/http_guard.hpp"
#include "network/limits.hpp"

namespace orrery::server {

class WorldDirectory;
class Log;
struct ServerState;
struct TokenVerifier;

/// The descriptors of the two ports.
struct ListeningSockets {
  int clients = -1;
  int http = -1;
  /// The client port's UDP socket, if it has one.
  int datagrams = -1;
};

struct NetworkOptions {
  std::string bind = "127.0.0.1";
  /// For either port, 0 takes any free one.
  std::uint16_t port = 7777;
  std::uint16_t http_port = 7778;
  unsigned io_threads = 1;
  Limits limits{};
  HttpOptions http{};
  /// For both ports.
  std::optional<protocol::TlsContext> tls{};
  /// Those that may say on whose behalf they connect.
  std::vector<AddressRange> trusted_proxies{};
  /// Whether descriptors must be kept back for saves or an outbox.
  bool worlds_keep_files = false;
  /// They take the place of `bind` and the ports, and the network leaves them open.
  std::optional<ListeningSockets> sockets{};
  /// If not, newcomers wait in the kernel's backlog until `start_accepting`.
  bool accepting = true;
  /// The admin token if `http` has none. If this is empty too, a new one is made up.
  std::string made_up_token{};
  /// It also listens for UDP, on the client port's number.
  bool udp = false;
};

/// Opens the two ports, for the caller to keep. It throws as making a Network does.
ListeningSockets open_ports(const NetworkOptions& options);

class Network {
 public:
  /// Throws InputError for a bad address, and std::runtime_error if a port cannot be had.
  Network(const NetworkOptions& options, const TokenVerifier& verifier, WorldDirectory& worlds,
          Log& log);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  /// Says goodbye to the clients, and gives them a moment to hear it.
  ~Network();

  /// Logs where it listens, and the admin token if it has made one up.
  void announce() const;
  [[nodiscard]] std::string http_url() const;
  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] std::uint16_t http_port() const;

  void start_accepting();
  /// Leaves newcomers in the kernel's backlog, and waits a moment for the handshakes and the HTTP
  /// requests that are under way.
  void stop_accepting();

  /// Any thread: tells a world's connections, and those that wait for an answer over HTTP, that
  /// there is something new. The world may be null. It does not block.
  void wake(const std::shared_ptr<ServerState>& world);

  /// Any thread: takes the certificate, the admin tokens and the verifier anew, and returns once
  /// they are in use. Those who are connected stay.
  void renew(const NetworkOptions& options, const TokenVerifier& verifier);

 private:
  class Thread;

  std::unique_ptr<Thread> thread_;
};

}  // namespace orrery::server
