// Learns a client's own address from a proxy that the operator trusts: from the header of the PROXY
// protocol, in either version, or from X-Forwarded-For.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <asio/ip/tcp.hpp>

#include "network/address_range.hpp"
#include "network/connection_handler.hpp"

namespace orrery::server {

bool is_trusted(const asio::ip::address& address, std::span<const AddressRange> proxies);

/// Each proxy adds its peer to the end of the header, and all before that may be made up. So this
/// goes back from `peer` for as long as it meets trusted proxies.
asio::ip::address forwarded_for(std::string_view header, asio::ip::address peer,
                                std::span<const AddressRange> proxies);

/// Takes a PROXY header off the start of a connection, if there is one, and hands over the rest.
class ProxyHandler final : public ConnectionHandler {
 public:
  static constexpr std::size_t max_header_bytes = 4096;

  /// It is given the client, if the proxy has named one. If it gives null, the connection closes.
  using Opener =
      std::function<std::unique_ptr<ConnectionHandler>(std::optional<asio::ip::tcp::endpoint>)>;

  ProxyHandler(Opener open, TimePoint deadline) : open_(std::move(open)), deadline_(deadline) {}

  void receive(protocol::Bytes bytes, TimePoint now) override;
  void receive_end(TimePoint /*now*/) override { ending_ = true; }
  std::span<const protocol::Bytes> output(TimePoint /*now*/) override { return {}; }
  void sent(std::size_t /*bytes*/, TimePoint /*now*/) override {}
  bool check_deadlines(TimePoint now) override { return !ending_ && now < deadline_; }
  void shut_down(TimePoint /*now*/) override { ending_ = true; }
  [[nodiscard]] bool ending() const override { return ending_; }
  [[nodiscard]] std::string complaint() const override { return complaint_; }
  std::unique_ptr<ConnectionHandler> successor() override { return std::move(successor_); }

 private:
  Opener open_;
  TimePoint deadline_;
  std::string received_;
  std::string complaint_;
  std::unique_ptr<ConnectionHandler> successor_;
  bool ending_ = false;
};

}  // namespace orrery::server
