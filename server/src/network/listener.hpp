// A listening port, and the connections that it counts against its limit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <asio/io_context.hpp>

#include "input_error.hpp"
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

  asio::ip::tcp::acceptor acceptor;
  std::size_t limit;
  bool accepting = false;
  std::vector<std::shared_ptr<Connection>> connections;
};

}  // namespace orrery::server
