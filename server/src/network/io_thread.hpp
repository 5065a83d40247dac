// A thread that serves clients from their handshake on. It does nothing that is slow, so that no
// snapshot waits for a stranger.
#pragma once

#include <atomic>
#include <map>
#include <thread>

#include <asio/executor_work_guard.hpp>
#include <asio/steady_timer.hpp>

#include "network/session.hpp"
#include "network/sweeper.hpp"

namespace orrery::server {

/// Any thread may call it. The warnings must outlive it.
class IoThread {
 public:
  IoThread(unsigned index, PeerWarnings& warnings);
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  /// Stops, and waits for the last connection to close.
  ~IoThread();

  /// Takes over an open connection of the calling thread, whose session has been accepted.
  /// The router is null if the server has no UDP port.
  void adopt(Connection& connection, Session& session, std::shared_ptr<ServerState> world,
             DatagramRouter* router);
  /// As Network::wake.
  void wake(const std::shared_ptr<ServerState>& world);
  /// Says goodbye to its clients, and to any that it is given later.
  void stop();

  /// Those that are on their way to it count too.
  [[nodiscard]] std::size_t connections() const { return count_; }
  [[nodiscard]] unsigned index() const { return index_; }

 private:
  /// The session is there for as long as the connection is open.
  struct DatagramClient {
    std::weak_ptr<Connection> connection;
    Session* session;

    [[nodiscard]] bool has_gone() const;
    void exchange() const;
  };

  void flush(ServerState& world);
  void await_sweep();
  void sweep();
  void sweep_datagram_clients();

  unsigned index_;
  std::atomic<std::size_t> count_{0};
  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};

  // Only the thread itself uses these.
  Connections connections_;
  /// The same by world. A session keeps its world's state alive.
  std::map<const ServerState*, Connections> audiences_;
  /// Those of them that have a datagram lane.
  std::map<const ServerState*, std::vector<DatagramClient>> datagram_clients_;
  Sweeper sweeper_;
  asio::steady_timer timer_{io_};
  bool stopping_ = false;

  /// Last, so that it is joined before anything that it uses is destroyed.
  std::jthread thread_;
};

}  // namespace orrery::server
