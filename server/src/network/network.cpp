#include "network/network.hpp"

#include <algorithm>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include <orrery/protocol/tls_stream.hpp>

#include "base/log.hpp"
#include "base/secret.hpp"
#include "network/address_counts.hpp"
#include "network/http_exchange.hpp"
#include "network/http_page.hpp"
#include "network/listener.hpp"
#include "network/session.hpp"
#include "network/tls_handler.hpp"

namespace orrery::server {
namespace {

using asio::ip::tcp;

constexpr std::chrono::milliseconds sweep_interval{100};
constexpr std::size_t max_http_connections = 256;
// How long a place on a full HTTP port is safe, so that a burst of honest requests loses none.
constexpr std::chrono::seconds http_tenure{1};
// Clients past the limit are told so. Past this many more, they wait in the kernel's backlog.
constexpr std::size_t max_refusals_in_progress = 256;
constexpr int accepts_per_turn = 64;
constexpr int max_warnings_per_second = 10;

// A client tries again after `other`, and gives up after `no_world`.
std::shared_ptr<ServerState> world_named(const WorldDirectory& worlds, const std::string& name) {
  using protocol::Reason;
  const std::optional<WorldStatus> status = worlds.find(name);
  if (!status) {
    throw protocol::ProtocolError("there is no world named '" + name + "'",
                                  worlds.ready ? Reason::no_world : Reason::other);
  }
  if (!status->state) {
    const bool for_good = status->stage == WorldStatus::Stage::failed && worlds.all().size() > 1;
    throw protocol::ProtocolError(status->why_not_running(),
                                  for_good ? Reason::no_world : Reason::other);
  }
  return status->state;
}

}  // namespace

class Network::Thread {
 public:
  Thread(NetworkOptions options, WorldDirectory& worlds, Log& log)
      : options_(std::move(options)),
        worlds_(&worlds),
        log_(&log),
        clients_(io_, options_.bind, options_.port, "--port",
                 options_.limits.clients + max_refusals_in_progress),
        http_(io_, options_.bind, options_.http_port, "--http-port", max_http_connections),
        client_endpoint_(clients_.acceptor.local_endpoint()),
        http_endpoint_(http_.acceptor.local_endpoint()),
        made_up_token_(options_.http.admin_token.empty()) {
    if (made_up_token_) {
      options_.http.admin_token = random_hex(HttpOptions::min_token_bytes);
    }
    sweep();
    thread_ = std::jthread([this] { io_.run(); });
  }

  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    asio::post(io_, [this] { stop(); });
  }

  [[nodiscard]] std::string url_of(const tcp::endpoint& endpoint) const {
    return (options_.tls ? "https://" : "http://") + to_string(endpoint);
  }

  [[nodiscard]] std::string http_url() const {
    const bool anywhere = http_endpoint_.address().is_unspecified();
    return url_of(anywhere ? tcp::endpoint(asio::ip::address_v4::loopback(), http_endpoint_.port())
                           : http_endpoint_);
  }

  // This is the only time that a token is logged, and only one that was made up here.
  void announce() const {
    const std::string token = "admin=" + options_.http.admin_token;
    if (!page_files().empty()) {
      log_->info("web viewer: " + http_url() + (made_up_token_ ? "/#" + token : "/"));
    } else {
      log_->info(why_no_page);
      if (made_up_token_) {
        log_->info("the admin API's token: " + token);
      }
    }
    log_->info("listening for clients on " + to_string(client_endpoint_) + ", and for HTTP on " +
               url_of(http_endpoint_));
  }

  void wake(const std::shared_ptr<ServerState>& world) {
    if (!world || !world->wake_posted.exchange(true)) {
      asio::post(io_, [this, world] { flush(world.get()); });
    }
  }

 private:
  using Connections = std::vector<std::shared_ptr<Connection>>;

  void flush(ServerState* world) {
    if (world != nullptr) {
      world->wake_posted = false;
      world->collect();
    }
    if (const auto audience = audiences_.find(world); audience != audiences_.end()) {
      std::ranges::for_each(audience->second, &Connection::flush);
    }
    std::ranges::for_each(http_.connections, &Connection::flush);
  }

  // It stops at the limit or at an error, such as running out of descriptors. The sweep resumes it.
  void accept(Listener& listener) {
    if (listener.accepting || !listener.acceptor.is_open()) {
      return;
    }
    if (listener.connections.size() >= listener.limit) {
      reap(listener);
    }
    if (&listener == &http_ && http_.connections.size() >= http_.limit) {
      make_room_for_http();
    }
    if (listener.connections.size() >= listener.limit) {
      return;
    }
    listener.accepting = true;
    listener.acceptor.async_accept([this, &listener](std::error_code error, tcp::socket socket) {
      listener.accepting = false;
      if (!listener.acceptor.is_open()) {
        return;
      }
      if (error) {
        warn("cannot accept a connection: " + error.message());
        return;
      }
      // A pass of the loop is long when it is busy, so one for each newcomer would not do.
      for (int taken = 1; !error; ++taken) {
        admit(listener, std::move(socket));
        if (taken == accepts_per_turn || listener.connections.size() >= listener.limit) {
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
      warn("closed " + to_string(oldest.peer()) +
           ": the HTTP port is full, and it has the most of it");
      oldest.close();
      reap(http_);
    }
  }

  void admit(Listener& listener, tcp::socket socket) {
    std::error_code gone;
    std::shared_ptr<void> hold =
        addresses_.admit(socket.remote_endpoint(gone).address(), options_.limits.per_address);
    const bool crowded = hold == nullptr;
    if (gone || (crowded && &listener == &http_)) {
      return;
    }
    const auto connection = std::make_shared<Connection>(std::move(socket), std::move(hold));
    // From its upgrade on, a WebSocket is a client like any other.
    connection->on_handover = [this](const std::shared_ptr<Connection>& upgraded) {
      std::erase(http_.connections, upgraded);
      clients_.connections.push_back(upgraded);
    };
    auto handler =
        &listener == &http_ ? open_exchange(connection) : open_session(connection, crowded);
    if (options_.tls) {
      handler =
          std::make_unique<TlsHandler>(protocol::TlsStream(*options_.tls), std::move(handler));
    }
    listener.connections.push_back(connection);
    connection->start(std::move(handler));
  }

  std::unique_ptr<ConnectionHandler> open_exchange(const std::weak_ptr<Connection>& connection) {
    const auto open = [this, connection](TimePoint /*now*/) {
      return clients_.connections.size() < clients_.limit ? open_session(connection, false)
                                                          : nullptr;
    };
    return std::make_unique<HttpExchange>(*worlds_, options_.http, options_.limits, open,
                                          Clock::now());
  }

  std::unique_ptr<ConnectionHandler> open_session(const std::weak_ptr<Connection>& connection,
                                                  bool crowded) {
    const auto enter = [this, connection](const std::string& name) {
      std::shared_ptr<ServerState> world = world_named(*worlds_, name);
      audiences_[world.get()].push_back(connection.lock());
      return world;
    };
    auto session =
        std::make_unique<Session>(enter, options_.limits, Clock::now(),
                                  AddressCounts::key_of(connection.lock()->peer().address()));
    if (crowded || full()) {
      session->refuse(protocol::Reason::server_full,
                      "the server is at its limit of " +
                          (crowded ? std::to_string(options_.limits.per_address) +
                                         " connections from one address"
                                   : std::to_string(options_.limits.clients) + " clients"),
                      Clock::now());
    }
    return session;
  }

  [[nodiscard]] bool full() const {
    const auto& all = clients_.connections;
    return all.size() >= options_.limits.clients &&
           std::cmp_greater_equal(std::ranges::count_if(all, &Connection::active),
                                  options_.limits.clients);
  }

  void reap(Listener& listener) {
    std::erase_if(listener.connections, [this](const auto& connection) {
      if (!connection->complaint().empty()) {
        warn("closed " + connection->complaint());
      }
      return connection->closed();
    });
  }

  // If the process itself stood still, what the peers sent meanwhile has yet to be read. So they
  // get a moment before their deadlines count, but not so often that a busy server would never
  // check.
  bool was_stopped(TimePoint now) {
    using std::chrono::seconds;
    if (now - std::exchange(swept_at_, now) > seconds(2) && now - woke_at_ > seconds(10)) {
      woke_at_ = now;
    }
    return now - woke_at_ < seconds(2);
  }

  void sweep() {
    const TimePoint now = Clock::now();
    const bool lenient = was_stopped(now);
    bool busy = false;
    for (Listener* listener : {&clients_, &http_}) {
      for (const auto& connection : listener->connections) {
        lenient ? connection->flush() : connection->check_deadlines(now);
      }
      reap(*listener);
      accept(*listener);
      busy = busy || listener->acceptor.is_open() || !listener->connections.empty();
    }
    for (auto& [world, audience] : audiences_) {
      std::erase_if(audience, [](const auto& connection) { return connection->closed(); });
    }
    std::erase_if(audiences_, [](const auto& entry) { return entry.second.empty(); });
    addresses_.forget_idle();
    if (busy) {
      timer_.expires_after(sweep_interval);
      timer_.async_wait([this](std::error_code /*error*/) { sweep(); });
    }
  }

  void stop() {
    for (Listener* listener : {&clients_, &http_}) {
      std::error_code ignored;
      listener->acceptor.close(ignored);
      for (const auto& connection : listener->connections) {
        connection->shut_down(Clock::now());
      }
    }
  }

  // Strangers decide how often this is called, so they must not be able to flood the log.
  void warn(const std::string& text) {
    if (const TimePoint now = Clock::now(); now - warnings_since_ >= std::chrono::seconds(1)) {
      warnings_since_ = now;
      warnings_ = 0;
    }
    if (++warnings_ <= max_warnings_per_second) {
      log_->warn(warnings_ < max_warnings_per_second ? text
                                                     : text + "; more this second are not logged");
    }
  }

  NetworkOptions options_;
  WorldDirectory* worlds_;
  Log* log_;
  asio::io_context io_;
  Listener clients_;
  Listener http_;
  tcp::endpoint client_endpoint_;
  tcp::endpoint http_endpoint_;
  bool made_up_token_;
  /// The connections of each world. A session keeps its world's state alive.
  std::map<const ServerState*, Connections> audiences_;
  AddressCounts addresses_;
  asio::steady_timer timer_{io_};
  TimePoint swept_at_ = Clock::now();
  TimePoint woke_at_;
  TimePoint warnings_since_;
  int warnings_ = 0;
  /// Last, so that it is joined before anything that it uses is destroyed.
  std::jthread thread_;
};

Network::Network(const NetworkOptions& options, WorldDirectory& worlds, Log& log)
    : thread_(std::make_unique<Thread>(options, worlds, log)) {}

Network::~Network() = default;

void Network::announce() const { thread_->announce(); }

std::string Network::http_url() const { return thread_->http_url(); }

void Network::wake(const std::shared_ptr<ServerState>& world) { thread_->wake(world); }

}  // namespace orrery::server
