#include "network/address_range.hpp"

#include <charconv>

#include <arpa/inet.h>

namespace orrery::server {

std::optional<AddressRange> AddressRange::parse(const std::string& text) {
  const std::size_t slash = text.find('/');
  const bool six = text.find(':') != std::string::npos;
  const std::string address = (six ? "" : "::ffff:") + text.substr(0, slash);
  AddressRange range;
  if (inet_pton(AF_INET6, address.c_str(), range.first.data()) != 1 ||
      (!six && address.find('.') == std::string::npos)) {
    return std::nullopt;
  }
  if (slash != std::string::npos) {
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + slash + 1, last, range.bits);
    if (error != std::errc{} || end != last || range.bits > (six ? 128U : 32U)) {
      return std::nullopt;
    }
    range.bits += six ? 0U : 96U;
  }
  return range;
}

bool AddressRange::contains(const Bytes& address) const {
  for (unsigned bit = 0; bit < bits; ++bit) {
    if (((address.at(bit / 8) ^ first.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace orrery::server
