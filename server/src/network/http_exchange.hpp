// A conversation on the HTTP port: one request, one response, and then the connection closes.
#pragma once

#include "network/conversation.hpp"
#include "network/http_request.hpp"
#include "network/http_routes.hpp"

namespace orrery::server {

class HttpExchange final : public Conversation {
 public:
  /// For the whole exchange.
  static constexpr std::chrono::seconds timeout{5};

  HttpExchange(const ServerState& state, TimePoint now)
      : state_(&state), deadline_(now + timeout) {}

  void receive(protocol::Bytes bytes, TimePoint now) override {
    request_.receive({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    if (!ending_ && request_.state() != HttpRequest::State::incomplete) {
      response_ = respond(request_, *state_, now);
      unsent_ = std::as_bytes(std::span(response_));
      ending_ = true;
    }
  }

  void receive_end(TimePoint /*now*/) override { ending_ = true; }

  std::span<const protocol::Bytes> output(TimePoint /*now*/) override {
    return {&unsent_, unsent_.empty() ? 0U : 1U};
  }

  void sent(std::size_t bytes, TimePoint /*now*/) override { unsent_ = unsent_.subspan(bytes); }

  bool check_deadlines(TimePoint now) override { return now < deadline_; }

  void shut_down(TimePoint now) override {
    ending_ = true;
    deadline_ = now;
  }

  [[nodiscard]] bool ending() const override { return ending_; }

 private:
  const ServerState* state_;
  TimePoint deadline_;
  HttpRequest request_;
  std::string response_;
  protocol::Bytes unsent_;
  bool ending_ = false;
};

}  // namespace orrery::server
