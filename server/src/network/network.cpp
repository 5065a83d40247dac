#include "network/network.hpp"

#include <algorithm>
#include <list>
#include <thread>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "input_error.hpp"
#include "log.hpp"
#include "network/connection.hpp"
#include "network/http_exchange.hpp"
#include "network/http_page.hpp"
#include "network/session.hpp"
#include "secret.hpp"

namespace orrery::server {
namespace {

using asio::ip::tcp;

constexpr std::chrono::milliseconds sweep_interval{100};
constexpr std::size_t max_http_connections = 256;
// Clients past the limit are told so. Past this many more, they wait in the kernel's backlog.
constexpr std::size_t max_refusals_in_progress = 256;
constexpr int max_warnings_per_second = 10;

asio::ip::address parse_address(const std::string& text) {
  std::error_code error;
  auto address = asio::ip::make_address(text == "localhost" ? "127.0.0.1" : text, error);
  if (error) {
    throw InputError("--bind " + text + ": expected an IP address, such as 127.0.0.1 or 0.0.0.0");
  }
  return address;
}

struct Listener {
  Listener(asio::io_context& io, const tcp::endpoint& endpoint, const std::string& flag,
           std::size_t most)
      : acceptor(io), limit(most) {
    try {
      acceptor = tcp::acceptor(io, endpoint);
    } catch (const std::system_error& error) {
      const bool in_use = error.code() == asio::error::address_in_use;
      throw std::runtime_error(
          "cannot listen on " + to_string(endpoint) + ": " +
          (in_use ? "the port is in use; choose another with " + flag : error.code().message()));
    }
  }

  tcp::acceptor acceptor;
  std::size_t limit;
  bool accepting = false;
  std::vector<std::shared_ptr<Connection>> connections;
};

}  // namespace

class Network::Thread {
 public:
  Thread(const NetworkOptions& options, ServerState& state, Log& log)
      : state_(&state),
        log_(&log),
        max_clients_(options.max_clients),
        http_options_(options.http),
        clients_(io_, {parse_address(options.bind), options.port}, "--port",
                 options.max_clients + max_refusals_in_progress),
        http_(io_, {parse_address(options.bind), options.http_port}, "--http-port",
              max_http_connections) {}

  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    asio::post(io_, [this] { stop(); });
  }

  [[nodiscard]] std::string address() const {
    return to_string(clients_.acceptor.local_endpoint());
  }
  [[nodiscard]] std::string http_address() const {
    return to_string(http_.acceptor.local_endpoint());
  }

  void start() {
    announce_viewer();
    state_->collect();
    sweep();
    thread_ = std::jthread([this] { io_.run(); });
  }

  void wake() {
    if (!wake_posted_.exchange(true)) {
      asio::post(io_, [this] {
        wake_posted_ = false;
        state_->collect();
        for (const Predecessor& old : predecessors_) {
          old.state->collect();
        }
        for (const Listener* listener : {&clients_, &http_}) {
          for (const auto& connection : listener->connections) {
            connection->flush();
          }
        }
      });
    }
  }

  void hand_over(ServerState& next, std::promise<void> released) {
    asio::post(io_, [this, &next, released = std::move(released)]() mutable {
      Predecessor old{std::exchange(state_, &next), {}, std::move(released)};
      for (const Listener* listener : {&clients_, &http_}) {
        old.users.insert(old.users.end(), listener->connections.begin(),
                         listener->connections.end());
      }
      predecessors_.push_back(std::move(old));
      state_->collect();
      for (const auto& connection : clients_.connections) {
        connection->shut_down(Clock::now());
      }
    });
  }

 private:
  struct Predecessor {
    ServerState* state;
    std::vector<std::weak_ptr<Connection>> users;
    std::promise<void> released;
  };

  void release_predecessors() {
    predecessors_.remove_if([](Predecessor& old) {
      const bool unused = std::ranges::all_of(old.users, &std::weak_ptr<Connection>::expired);
      if (unused) {
        old.released.set_value();
      }
      return unused;
    });
  }

  // This is the only time that a token is logged, and only one that was made up here.
  void announce_viewer() {
    tcp::endpoint endpoint = http_.acceptor.local_endpoint();
    if (endpoint.address().is_unspecified()) {
      endpoint.address(asio::ip::address_v4::loopback());
    }
    const bool generates = http_options_.admin_token.empty();
    std::string& token = http_options_.admin_token;
    token = generates ? random_hex(HttpOptions::min_token_bytes) : token;
    if (!page_files().empty()) {
      log_->info("web viewer: http://" + to_string(endpoint) +
                 (generates ? "/#admin=" + token : "/"));
      return;
    }
    log_->info(std::string(why_no_page));
    if (generates) {
      log_->info("the admin API's token: admin=" + token);
    }
  }

  // It stops at the limit or at an error, such as running out of descriptors. The sweep resumes it.
  void accept(Listener& listener) {
    if (listener.accepting || !listener.acceptor.is_open()) {
      return;
    }
    if (listener.connections.size() >= listener.limit) {
      reap(listener);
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
      admit(listener, std::move(socket));
      accept(listener);
    });
  }

  void admit(Listener& listener, tcp::socket socket) {
    const TimePoint now = Clock::now();
    const auto connection = std::make_shared<Connection>(
        std::move(socket), &listener == &http_ ? open_exchange(now) : open_session(now),
        state_->bytes_sent);
    // From its upgrade on, a WebSocket is a client like any other.
    connection->on_handover = [this](const std::shared_ptr<Connection>& upgraded) {
      std::erase(http_.connections, upgraded);
      clients_.connections.push_back(upgraded);
    };
    listener.connections.push_back(connection);
    connection->start();
  }

  std::unique_ptr<Conversation> open_exchange(TimePoint now) {
    const auto open = [this](TimePoint upgraded_at) {
      return clients_.connections.size() < clients_.limit ? open_session(upgraded_at) : nullptr;
    };
    return std::make_unique<HttpExchange>(*state_, http_options_, open, now);
  }

  std::unique_ptr<Conversation> open_session(TimePoint now) {
    auto session = std::make_unique<Session>(*state_, now);
    if (full()) {
      session->refuse(protocol::Reason::server_full,
                      "the server is at its limit of " + std::to_string(max_clients_) + " clients",
                      now);
    }
    return session;
  }

  [[nodiscard]] bool full() const {
    const auto& all = clients_.connections;
    return all.size() >= max_clients_ &&
           std::cmp_greater_equal(std::ranges::count_if(all, &Connection::active), max_clients_);
  }

  void reap(Listener& listener) {
    std::erase_if(listener.connections, [this](const auto& connection) {
      if (!connection->complaint().empty()) {
        warn("closed " + connection->complaint());
      }
      return connection->closed();
    });
  }

  void sweep() {
    const TimePoint now = Clock::now();
    bool busy = false;
    for (Listener* listener : {&clients_, &http_}) {
      for (const auto& connection : listener->connections) {
        connection->check_deadlines(now);
      }
      reap(*listener);
      accept(*listener);
      busy = busy || listener->acceptor.is_open() || !listener->connections.empty();
    }
    release_predecessors();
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

  ServerState* state_;
  std::list<Predecessor> predecessors_;
  Log* log_;
  std::size_t max_clients_;
  HttpOptions http_options_;
  asio::io_context io_;
  Listener clients_;
  Listener http_;
  asio::steady_timer timer_{io_};
  std::atomic<bool> wake_posted_{false};
  TimePoint warnings_since_;
  int warnings_ = 0;
  /// Last, so that it is joined before anything that it uses is destroyed.
  std::jthread thread_;
};

Network::Network(const NetworkOptions& options, ServerState& state, Log& log)
    : thread_(std::make_unique<Thread>(options, state, log)),
      address_(thread_->address()),
      http_address_(thread_->http_address()) {
  thread_->start();
}

Network::~Network() = default;

void Network::wake() { thread_->wake(); }

std::future<void> Network::hand_over(ServerState& next) {
  std::promise<void> released;
  std::future<void> result = released.get_future();
  thread_->hand_over(next, std::move(released));
  return result;
}

}  // namespace orrery::server
