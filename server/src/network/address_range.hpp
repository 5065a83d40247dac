// A range of IP addresses, as in 10.0.0.0/8. IPv4 addresses are held as IPv6 maps them.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace orrery::server {

struct AddressRange {
  using Bytes = std::array<unsigned char, 16>;

  /// ADDRESS or ADDRESS/BITS.
  static std::optional<AddressRange> parse(const std::string& text);

  [[nodiscard]] bool contains(const Bytes& address) const;

  Bytes first{};
  unsigned bits = 128;
};

}  // namespace orrery::server
