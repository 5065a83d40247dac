// Handles a connection to the HTTP port: one request, and then one response or a WebSocket.
#pragma once

#include <functional>
#include <memory>

#include "network/connection_handler.hpp"
#include "network/http_routes.hpp"
#include "network/limits.hpp"

namespace orrery::server {

/// The worlds and the options must outlive it.
class HttpExchange final : public ConnectionHandler {
 public:
  /// For the whole exchange, in time-outs.
  static constexpr int longest = 12;

  /// Starts the handler that a WebSocket is to carry. It gives null if there is no room.
  using Opener = std::function<std::unique_ptr<ConnectionHandler>(TimePoint)>;
  /// Sees each request before it is routed, and may throw Refusal.
  using Screen = std::function<void(const HttpRequest&)>;

  HttpExchange(WorldDirectory& worlds, const HttpOptions& options, const Limits& limits,
               Opener open, TimePoint now, Screen screen = {});
  ~HttpExchange() override;

  void receive(protocol::Bytes bytes, TimePoint now) override;
  /// A peer may close its side once it has asked, and it must still get its answer.
  [[nodiscard]] bool wants_input() const override { return !task_; }
  void receive_end(TimePoint /*now*/) override { ending_ = true; }
  std::span<const protocol::Bytes> output(TimePoint now) override;
  void sent(std::size_t bytes, TimePoint now) override;
  bool check_deadlines(TimePoint now) override;
  void shut_down(TimePoint now) override;
  [[nodiscard]] bool ending() const override { return ending_; }
  std::unique_ptr<ConnectionHandler> successor() override { return std::move(successor_); }

 private:
  void take(const HttpResponse& response, TimePoint now);
  void take(const Upgrade& upgrade, TimePoint now);
  void take(const AdminCall& call, TimePoint now);
  /// Puts the bytes behind any that are still unsent.
  void queue(const std::string& bytes);
  void unavailable(const std::string& why, TimePoint now);

  WorldDirectory* worlds_;
  const HttpOptions* options_;
  Opener open_;
  Screen screen_;
  Clock::duration timeout_;
  TimePoint over_at_;
  TimePoint deadline_;
  HttpRequest request_;
  /// While the tick thread has the request.
  std::shared_ptr<AdminTask> task_;
  std::shared_ptr<ServerState> world_;
  std::unique_ptr<ConnectionHandler> successor_;
  std::string response_;
  protocol::Bytes unsent_;
  bool continued_ = false;
  bool ending_ = false;
};

}  // namespace orrery::server
