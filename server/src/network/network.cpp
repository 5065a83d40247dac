#include "network/network.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <pthread.h>
#include <unistd.h>

#include <orrery/protocol/tls_stream.hpp>

#include "base/log.hpp"
#include "base/secret.hpp"
#include "network/address_counts.hpp"
#include "network/datagram_port.hpp"
#include "network/descriptor_budget.hpp"
#include "network/http_exchange.hpp"
#include "network/http_page.hpp"
#include "network/io_thread.hpp"
#include "network/listener.hpp"
#include "network/proxy.hpp"
#include "network/session.hpp"
#include "network/tls_handler.hpp"

namespace orrery::server {
namespace {

using asio::ip::tcp;

// How long a place on a full HTTP port is safe, so that a burst of honest requests loses none.
constexpr std::chrono::seconds http_tenure{1};
// For those that were accepted last. A browser's spare connection never finishes.
constexpr std::chrono::milliseconds time_to_finish{500};
// Clients past the limit are told so. Past this many more, they wait in the kernel's backlog.
constexpr std::size_t max_refusals_in_progress = 256;
// Each may cost milliseconds of TLS, for which probes and other listeners wait.
constexpr int accepts_per_turn = 8;
// A world's clients stay together on one I/O thread until that has so many more than another.
constexpr std::size_t worth_another_thread = 64;
// Handshakes come in storms, and must give way to the ticks and the snapshots.
constexpr int listener_niceness = 5;

// A client tries again after `other`, and gives up after `no_world`.
std::shared_ptr<ServerState> world_named(const WorldDirectory& worlds, const std::string& name) {
  using protocol::Reason;
  const std::optional<WorldStatus> status = worlds.find(name);
  if (!status) {
    throw protocol::ProtocolError("there is no world named '" + name + "'",
                                  worlds.ready ? Reason::no_world : Reason::other);
  }
  if (!status->state) {
    const bool for_good =
        status->stage == WorldStatus::Stage::failed && !status->retried && worlds.all().size() > 1;
    throw protocol::ProtocolError(status->why_not_running(),
                                  for_good ? Reason::no_world : Reason::other);
  }
  return status->state;
}

Listener client_listener(asio::io_context& io, const NetworkOptions& options) {
  const std::size_t most = options.limits.clients + max_refusals_in_progress;
  return options.sockets ? Listener(io, options.sockets->clients, most)
                         : Listener(io, options.bind, options.port, "--port", most);
}

Listener http_listener(asio::io_context& io, const NetworkOptions& options, std::size_t most) {
  return options.sockets ? Listener(io, options.sockets->http, most)
                         : Listener(io, options.bind, options.http_port, "--http-port", most);
}

/// Gives a socket for the caller to keep. A port that is free for TCP may be taken for UDP, so if
/// any port will do, this may move the listener to another.
int datagram_socket(asio::io_context& io, const NetworkOptions& options, Listener& clients) {
  if (options.sockets && options.sockets->datagrams >= 0) {
    const int copy = fcntl(options.sockets->datagrams, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot take over the UDP port");
    }
    return copy;
  }
  for (int retries = options.port == 0 && !options.sockets ? 16 : 0;; --retries) {
    try {
      return open_datagram_socket(clients.acceptor.local_endpoint());
    } catch (const std::runtime_error&) {
      if (retries == 0) {
        throw;
      }
      clients = client_listener(io, options);
    }
  }
}

}  // namespace

ListeningSockets open_ports(const NetworkOptions& options) {
  asio::io_context io;
  Listener clients = client_listener(io, options);
  Listener http = http_listener(io, options, 0);
  const int datagrams = options.udp ? datagram_socket(io, options, clients) : -1;
  return {clients.acceptor.release(), http.acceptor.release(), datagrams};
}

class Network::Thread {
 public:
  Thread(NetworkOptions options, TokenVerifier verifier, WorldDirectory& worlds, Log& log)
      : options_(std::move(options)),
        verifier_(std::move(verifier)),
        worlds_(&worlds),
        log_(&log),
        warnings_(log),
        clients_(client_listener(io_, options_)),
        http_(http_listener(io_, options_, budget().http_connections())),
        client_endpoint_(clients_.acceptor.local_endpoint()),
        http_endpoint_(http_.acceptor.local_endpoint()),
        secure_(options_.tls.has_value()) {
    if (options_.http.admin_token.empty()) {
      options_.http.admin_token = made_up_token_ = options_.made_up_token.empty()
                                                       ? random_hex(HttpOptions::min_token_bytes)
                                                       : options_.made_up_token;
    }
    options_.http.lets_in = [this](std::string_view token, std::string_view world) {
      return verifier_.lets_in(token, world, std::chrono::system_clock::now());
    };
    if (options_.udp) {
      datagrams_.emplace(datagram_socket(io_, options_, clients_), worlds.refused_packets);
      client_endpoint_ = clients_.acceptor.local_endpoint();
    }
    for (unsigned index = 0; index < options_.io_threads; ++index) {
      io_threads_.emplace_back(index, warnings_);
    }
    sweep();
    thread_ = std::jthread([this] {
      pthread_setname_np(pthread_self(), "orrery-listen");
      // On Linux this is of the one thread. If it fails, nothing is lost but a head start.
      std::ignore = nice(listener_niceness);
      io_.run();
    });
  }

  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    asio::post(io_, [this] { stop(); });
  }

  [[nodiscard]] std::string url_of(const tcp::endpoint& endpoint) const {
    return (secure_ ? "https://" : "http://") + to_string(endpoint);
  }

  [[nodiscard]] std::string http_url() const {
    const bool anywhere = http_endpoint_.address().is_unspecified();
    return url_of(anywhere ? tcp::endpoint(asio::ip::address_v4::loopback(), http_endpoint_.port())
                           : http_endpoint_);
  }

  [[nodiscard]] std::uint16_t port() const { return client_endpoint_.port(); }
  [[nodiscard]] std::uint16_t http_port() const { return http_endpoint_.port(); }

  // This is the only time that a token is logged, and only one that was made up here.
  void announce() const {
    const std::string token = "admin=" + made_up_token_;
    if (!page_files().empty()) {
      log_->info("web viewer: " + http_url() + (made_up_token_.empty() ? "/" : "/#" + token));
    } else {
      log_->info(why_no_page);
      if (!made_up_token_.empty()) {
        log_->info("the admin API's token: " + token);
      }
    }
    if (datagrams_) {
      log_->info(
          std::string("the client port takes UDP too") +
          (secure_ ? "" : "; with no --tls-cert, each client's key for that travels in the clear"));
    }
    log_->info("listening for clients on " + to_string(client_endpoint_) + ", and for HTTP on " +
               url_of(http_endpoint_));
  }

  void wake(const std::shared_ptr<ServerState>& world) {
    if (world) {
      std::ranges::for_each(io_threads_, [&](IoThread& thread) { thread.wake(world); });
    }
    const bool may_answer = !world || world->closed || world->admin_queue.awaited();
    if (has_http_ && may_answer && !wake_posted_.exchange(true)) {
      asio::post(io_, [this] {
        wake_posted_ = false;
        std::ranges::for_each(http_.connections, &Connection::flush);
      });
    }
  }

  void renew(const NetworkOptions& options, const TokenVerifier& verifier) {
    std::promise<void> done;
    const std::future<void> renewed = done.get_future();
    asio::post(io_, [&, done = std::move(done)]() mutable {
      options_.tls = options.tls;
      options_.http.admin_token =
          made_up_token_.empty() ? options.http.admin_token : made_up_token_;
      options_.http.read_token = options.http.read_token;
      verifier_ = verifier;
      done.set_value();
    });
    renewed.wait();
  }

  /// Returns whether any handshake or HTTP request is under way.
  bool set_accepting(bool accepting) {
    std::promise<bool> done;
    std::future<bool> busy = done.get_future();
    asio::post(io_, [this, accepting, done = std::move(done)]() mutable {
      options_.accepting = accepting;
      bool any = false;
      for (Listener* listener : {&clients_, &http_}) {
        accepting ? accept(*listener) : listener->acceptor.cancel();
        reap(*listener);
        any = any || listener->accepting || !listener->connections.empty();
      }
      done.set_value(any);
    });
    return busy.get();
  }

 private:
  // It stops at the limit or at an error, such as running out of descriptors. The sweep resumes it.
  void accept(Listener& listener) {
    if (listener.accepting || !listener.acceptor.is_open() || !options_.accepting) {
      return;
    }
    if (!has_room(listener)) {
      reap(listener);
    }
    if (&listener == &http_ && http_.connections.size() >= http_.limit) {
      make_room_for_http();
    }
    if (!has_room(listener)) {
      return;
    }
    listener.accepting = true;
    listener.acceptor.async_accept([this, &listener](std::error_code error, tcp::socket socket) {
      listener.accepting = false;
      if (!listener.acceptor.is_open() || error == asio::error::operation_aborted) {
        return;
      }
      if (error) {
        warnings_.warn("cannot accept a connection: " + error.message());
        return;
      }
      // A pass of the loop is long when it is busy, so one for each newcomer would not do.
      for (int taken = 1; !error; ++taken) {
        admit(listener, std::move(socket));
        if (taken == accepts_per_turn || !has_room(listener)) {
          break;
        }
        socket = listener.acceptor.accept(error);
      }
      accept(listener);
    });
  }

  // Otherwise one peer could hold every place, and a health check would never get in.
  void make_room_for_http() {
    if (Connection& oldest = http_.greediest(); Clock::now() - oldest.opened_at() >= http_tenure) {
      warnings_.warn("closed " + to_string(oldest.peer()) +
                     ": the HTTP port is full, and it has the most of it");
      oldest.close();
      reap(http_);
    }
  }

  void admit(Listener& listener, tcp::socket socket) {
    const auto connection = std::make_shared<Connection>(std::move(socket));
    if (&listener == &clients_ && !budget().lets_client_keep(connection->descriptor())) {
      turned_away_.push_back(connection);
    }
    const auto open_for = [this, &listener,
                           own = connection.get()](const std::optional<tcp::endpoint>& client) {
      return open(listener, *own, client.value_or(own->peer()));
    };
    auto handler =
        is_trusted(connection->peer().address(), options_.trusted_proxies)
            ? std::make_unique<ProxyHandler>(
                  open_for, Clock::now() + duration_of(options_.limits.handshake_seconds))
            : open_for(std::nullopt);
    if (handler) {
      listener.connections.push_back(connection);
      has_http_ = !http_.connections.empty();
      connection->start(std::move(handler));
    }
  }

  // The connection owns what these three make, and they use it only before it is handed over.

  /// Null if the connection is just to be closed.
  std::unique_ptr<ConnectionHandler> open(const Listener& listener, Connection& connection,
                                          const tcp::endpoint& peer) {
    const bool http = &listener == &http_;
    // A proxy's request says who it is for, and counts only then.
    const bool forwards = http && is_trusted(peer.address(), options_.trusted_proxies);
    connection.identify(peer, nullptr);
    const bool crowded = !forwards && !count(connection, peer);
    if (crowded && http) {
      return nullptr;
    }
    auto handler = http ? open_exchange(connection, forwards) : open_session(connection, crowded);
    if (options_.tls) {
      return std::make_unique<TlsHandler>(protocol::TlsStream(*options_.tls), std::move(handler));
    }
    return handler;
  }

  std::unique_ptr<ConnectionHandler> open_exchange(Connection& connection, bool forwards) {
    // From its upgrade on, a WebSocket is a client like any other.
    const auto upgrade = [this, &connection](TimePoint) -> std::unique_ptr<ConnectionHandler> {
      if (connections_of(clients_) >= clients_.limit ||
          !budget().lets_client_keep(connection.descriptor())) {
        return nullptr;
      }
      clients_.connections.push_back(connection.shared_from_this());
      std::erase(http_.connections, clients_.connections.back());
      return open_session(connection, false);
    };
    const auto count_client = [this, &connection](const HttpRequest& request) {
      const asio::ip::address client =
          forwarded_for(request.header("x-forwarded-for").value_or(""), connection.peer().address(),
                        options_.trusted_proxies);
      if (!count(connection, {client, connection.peer().port()})) {
        throw Refusal(429, crowding());
      }
    };
    return std::make_unique<HttpExchange>(*worlds_, options_.http, options_.limits, upgrade,
                                          Clock::now(),
                                          forwards ? count_client : HttpExchange::Screen());
  }

  std::unique_ptr<ConnectionHandler> open_session(Connection& connection, bool crowded) {
    const auto find = [this](const std::string& name) { return world_named(*worlds_, name); };
    // The session is in the middle of a read when it calls this.
    const auto on_accepted = [this, &connection](Session& session,
                                                 const std::shared_ptr<ServerState>& world) {
      asio::post(io_, [this, own = connection.shared_from_this(), &session, world] {
        if (!own->closed() && !session.ending()) {
          thread_for(*world).adopt(*own, session, world,
                                   datagrams_ ? &datagrams_->router() : nullptr);
          std::erase(clients_.connections, own);
        }
      });
    };
    auto session = std::make_unique<Session>(
        find, on_accepted, verifier_, options_.limits, Clock::now(),
        AddressCounts::key_of(connection.peer().address()), to_string(connection.peer()));
    session->offer_queues(options_.http.cluster);
    const auto refuse = [&](const std::string& why) {
      session->refuse(protocol::Reason::server_full, why, Clock::now());
    };
    if (crowded) {
      refuse(crowding());
    } else if (full()) {
      refuse("the server is at its limit of " + std::to_string(options_.limits.clients) +
             " clients");
    } else if (std::ranges::count(turned_away_, connection.shared_from_this()) != 0) {
      refuse(budget().refusal());
    } else {
      connection.set_client(client_place_);
    }
    return session;
  }

  IoThread& thread_for(const ServerState& world) {
    return *std::ranges::min_element(io_threads_, {}, [&](const IoThread& thread) {
      return thread.connections() +
             (world.feed.has_clients_on(thread.index()) ? 0 : worth_another_thread);
    });
  }

  /// Returns false if the address is at its limit.
  bool count(Connection& connection, const tcp::endpoint& peer) {
    const std::shared_ptr<void> hold =
        addresses_.admit(peer.address(), options_.limits.per_address);
    connection.identify(peer, hold);
    return hold != nullptr;
  }

  [[nodiscard]] std::string crowding() const {
    return "the server is at its limit of " + std::to_string(options_.limits.per_address) +
           " connections from one address";
  }

  [[nodiscard]] DescriptorBudget budget() const { return {*worlds_, options_.worlds_keep_files}; }

  [[nodiscard]] std::size_t connections_of(const Listener& listener) const {
    if (&listener == &http_) {
      return http_.connections.size();
    }
    std::size_t count = clients_.connections.size();
    for (const IoThread& thread : io_threads_) {
      count += thread.connections();
    }
    return count;
  }

  [[nodiscard]] bool has_room(const Listener& listener) const {
    return connections_of(listener) < listener.limit &&
           (&listener == &http_ || turned_away_.size() < DescriptorBudget::refusals);
  }

  [[nodiscard]] bool full() const {
    return std::cmp_greater(client_place_.use_count(), options_.limits.clients);
  }

  void reap(Listener& listener) {
    sweeper_.reap(listener.connections);
    std::erase_if(turned_away_, [](const auto& connection) { return connection->closed(); });
  }

  void sweep() {
    bool busy = false;
    http_.limit = budget().http_connections();
    for (Listener* listener : {&clients_, &http_}) {
      sweeper_.sweep(listener->connections);
      reap(*listener);
      accept(*listener);
      busy = busy || listener->acceptor.is_open() || !listener->connections.empty();
    }
    has_http_ = !http_.connections.empty();
    addresses_.forget_idle();
    if (busy) {
      timer_.expires_after(Sweeper::interval);
      timer_.async_wait([this](std::error_code /*error*/) { sweep(); });
    }
  }

  void stop() {
    std::ranges::for_each(io_threads_, &IoThread::stop);
    for (Listener* listener : {&clients_, &http_}) {
      std::error_code ignored;
      listener->acceptor.close(ignored);
      for (const auto& connection : listener->connections) {
        connection->shut_down(Clock::now());
      }
    }
  }

  NetworkOptions options_;
  TokenVerifier verifier_;
  WorldDirectory* worlds_;
  Log* log_;
  PeerWarnings warnings_;
  /// Before the I/O threads, whose sessions send through it.
  std::optional<DatagramPort> datagrams_;
  std::deque<IoThread> io_threads_;
  asio::io_context io_;
  Listener clients_;
  Listener http_;
  tcp::endpoint client_endpoint_;
  tcp::endpoint http_endpoint_;
  // Other threads read these two, while the options may be renewed.
  bool secure_;
  std::string made_up_token_;
  /// Each client that counts has a copy.
  std::shared_ptr<void> client_place_ = std::make_shared<char>();
  // For `wake`, on any thread.
  std::atomic<bool> has_http_{false};
  std::atomic<bool> wake_posted_{false};
  /// Clients that hold a reserved descriptor while they are told that there is no room.
  Connections turned_away_;
  AddressCounts addresses_;
  asio::steady_timer timer_{io_};
  Sweeper sweeper_{warnings_};
  /// Last, so that it is joined before anything that it uses is destroyed.
  std::jthread thread_;
};

Network::Network(const NetworkOptions& options, const TokenVerifier& verifier,
                 WorldDirectory& worlds, Log& log)
    : thread_(std::make_unique<Thread>(options, verifier, worlds, log)) {}

Network::~Network() = default;

void Network::announce() const { thread_->announce(); }

std::string Network::http_url() const { return thread_->http_url(); }

std::uint16_t Network::port() const { return thread_->port(); }

std::uint16_t Network::http_port() const { return thread_->http_port(); }

void Network::start_accepting() { thread_->set_accepting(true); }

void Network::stop_accepting() {
  const TimePoint deadline = Clock::now() + time_to_finish;
  while (thread_->set_accepting(false) && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Network::wake(const std::shared_ptr<ServerState>& world) { thread_->wake(world); }

void Network::renew(const NetworkOptions& options, const TokenVerifier& verifier) {
  thread_->renew(options, verifier);
}

}  // namespace orrery::server
