// Where a server is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::client {

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// Reads HOST:PORT, with an IPv6 host in brackets. Throws std::invalid_argument.
  static Address parse(std::string_view text);

  [[nodiscard]] std::string to_string() const;
};

}  // namespace orrery::client
