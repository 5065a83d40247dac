// Where a server is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::client {

/// A server's host and port.
struct Address {
  std::string host;        ///< A host name or an IP address, with no brackets.
  std::uint16_t port = 0;  ///< The TCP port for game clients.

  /// Parses HOST:PORT, with an IPv6 host in brackets. Throws std::invalid_argument for any other
  /// text.
  static Address parse(std::string_view text);

  /// Returns the address in the form that `parse` reads.
  [[nodiscard]] std::string to_string() const;
};

}  // namespace orrery::client
