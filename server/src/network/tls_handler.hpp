// Wraps another handler in TLS. It takes the inner one's output a few records at a time, so a slow
// peer still makes that skip, and holds no more than those records here.
#pragma once

#include <memory>
#include <vector>

#include <orrery/protocol/tls_stream.hpp>

#include "network/connection_handler.hpp"

namespace orrery::server {

class TlsHandler final : public ConnectionHandler {
 public:
  TlsHandler(protocol::TlsStream stream, std::unique_ptr<ConnectionHandler> inner)
      : stream_(std::move(stream)), inner_(std::move(inner)) {}

  void receive(protocol::Bytes bytes, TimePoint now) override;
  [[nodiscard]] bool wants_input() const override { return inner_->wants_input(); }
  void receive_end(TimePoint now) override { inner_->receive_end(now); }
  std::span<const protocol::Bytes> output(TimePoint now) override;
  void sent(std::size_t bytes, TimePoint /*now*/) override { unsent_ = unsent_.subspan(bytes); }
  bool check_deadlines(TimePoint now) override { return inner_->check_deadlines(now); }
  void shut_down(TimePoint now) override { inner_->shut_down(now); }
  /// One that is to be refused must first finish its handshake, to hear why.
  [[nodiscard]] bool ending() const override { return closed_; }
  [[nodiscard]] std::string complaint() const override {
    return failure_.empty() ? inner_->complaint() : failure_;
  }
  std::unique_ptr<ConnectionHandler> successor() override;

 private:
  void encrypt_some(TimePoint now);

  protocol::TlsStream stream_;
  std::unique_ptr<ConnectionHandler> inner_;
  std::vector<std::byte> plain_;
  std::vector<std::byte> encrypted_;
  protocol::Bytes unsent_;
  std::string failure_;
  bool closed_ = false;
};

}  // namespace orrery::server
