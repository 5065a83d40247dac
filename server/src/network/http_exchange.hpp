// A conversation on the HTTP port: one request, and then one response or a WebSocket.
#pragma once

#include <functional>
#include <memory>

#include "network/conversation.hpp"
#include "network/http_routes.hpp"

namespace orrery::server {

/// The state and the options must outlive it.
class HttpExchange final : public Conversation {
 public:
  /// For the request to arrive, for the tick thread to take it up, and for each part of the
  /// response.
  static constexpr std::chrono::seconds timeout{5};
  /// For the whole exchange.
  static constexpr std::chrono::seconds longest{60};

  /// Starts the conversation that a WebSocket is to carry. It gives null if there is no room.
  using Opener = std::function<std::unique_ptr<Conversation>(TimePoint)>;

  HttpExchange(ServerState& state, const HttpOptions& options, Opener open, TimePoint now);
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
  std::unique_ptr<Conversation> successor() override { return std::move(successor_); }

 private:
  void take(const HttpResponse& response, TimePoint now);
  void take(const Upgrade& upgrade, TimePoint now);
  void take(const AdminRequest& request, TimePoint now);
  void unavailable(const std::string& why, TimePoint now);

  ServerState* state_;
  const HttpOptions* options_;
  Opener open_;
  TimePoint opened_at_;
  TimePoint deadline_;
  HttpRequest request_;
  /// While the tick thread has the request.
  std::shared_ptr<AdminTask> task_;
  std::unique_ptr<Conversation> successor_;
  std::string response_;
  protocol::Bytes unsent_;
  bool ending_ = false;
};

}  // namespace orrery::server
