// Finds the addresses of a host's name in the background. A server may come back at another
// address, as a pod does, so an answer is never kept for good.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <orrery/client/address.hpp>

namespace orrery::client {

using Endpoints = std::vector<asio::ip::tcp::endpoint>;

/// Waits for the answer. Throws ConnectionError.
Endpoints resolve(const Address& address);

class HostLookup {
 public:
  /// With no endpoints, `problem` says why.
  using Handler = std::function<void(const Endpoints& found, const std::string& problem)>;

  explicit HostLookup(asio::io_context& io) : io_(&io) {}

  /// It does nothing while an earlier search is under way. A number needs no search, and is handled
  /// before this returns.
  void start(const Address& address, Handler handler);
  /// The handler will not be called.
  void abandon() { resolver_.reset(); }

 private:
  asio::io_context* io_;
  /// Null unless a search is under way.
  std::shared_ptr<asio::ip::tcp::resolver> resolver_;
};

}  // namespace orrery::client
