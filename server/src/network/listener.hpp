// A listening port, and the connections that it counts against its limit.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <fcntl.h>

#include "base/input_error.hpp"
#include "network/address_counts.hpp"
#include "network/connection.hpp"

namespace orrery::server {

struct Listener {
  /// `flag` is the one that chose the port.
  Listener(asio::io_context& io, const std::string& bind, std::uint16_t port,
           const std::string& flag, std::size_t most)
      : acceptor(io), limit(most) {
    std::error_code invalid;
    const asio::ip::tcp::endpoint endpoint(
        asio::ip::make_address(bind == "localhost" ? "127.0.0.1" : bind, invalid), port);
    if (invalid) {
      throw InputError("--bind " + bind + ": expected an IP address, such as 127.0.0.1 or 0.0.0.0");
    }
    try {
      acceptor = asio::ip::tcp::acceptor(io, endpoint);
      acceptor.non_blocking(true);
    } catch (const std::system_error& error) {
      const bool in_use = error.code() == asio::error::address_in_use;
      throw std::runtime_error(
          "cannot listen on " + to_string(endpoint) + ": " +
          (in_use ? "the port is in use; choose another with " + flag : error.code().message()));
    }
  }

  /// On a copy of a socket that is listening already.
  Listener(asio::io_context& io, int socket, std::size_t most) : acceptor(io), limit(most) {
    asio::ip::tcp::endpoint endpoint;
    auto size = static_cast<socklen_t>(endpoint.capacity());
    if (getsockname(socket, endpoint.data(), &size) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot take over a port");
    }
    acceptor.assign(endpoint.protocol(), fcntl(socket, F_DUPFD_CLOEXEC, 0));
    acceptor.non_blocking(true);
  }

  /// The oldest connection of the address that has the most. There must be one.
  [[nodiscard]] Connection& greediest() const {
    std::map<std::string, std::size_t> counts;
    const auto count_of = [&](const auto& connection) -> std::size_t& {
      return counts[AddressCounts::key_of(connection->peer().address())];
    };
    for (const auto& connection : connections) {
      ++count_of(connection);
    }
    return **std::ranges::max_element(connections, {}, count_of);
  }

  asio::ip::tcp::acceptor acceptor;
  std::size_t limit;
  bool accepting = false;
  /// In the order in which they came.
  std::vector<std::shared_ptr<Connection>> connections;
};

}  // namespace orrery::server
