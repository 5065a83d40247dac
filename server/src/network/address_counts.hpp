// Counts the connections from each address. Whoever has one IPv6 address has its whole /64.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include <asio/ip/address.hpp>

namespace orrery::server {

class AddressCounts {
 public:
  /// It is the same for addresses that count as one.
  static std::string key_of(const asio::ip::address& address) {
    const auto six =
        address.is_v4() ? make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6();
    const auto bytes = six.to_bytes();
    return {bytes.begin() + (six.is_v4_mapped() ? 12 : 0),
            bytes.end() - (six.is_v4_mapped() ? 0 : 8)};
  }

  /// The connection counts for as long as this is held. It is null if the address is at the limit.
  std::shared_ptr<void> admit(const asio::ip::address& address, std::size_t limit) {
    std::shared_ptr<void>& own = holds_[key_of(address)];
    own = own ? own : std::make_shared<char>();
    return std::cmp_less_equal(own.use_count(), limit) ? own : nullptr;
  }

  void forget_idle() {
    std::erase_if(holds_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }

 private:
  std::map<std::string, std::shared_ptr<void>> holds_;
};

}  // namespace orrery::server
