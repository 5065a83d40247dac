#include "host_lookup.hpp"

#include <utility>

#include <orrery/client/client.hpp>

#include "system_error.hpp"

namespace orrery::client {

using asio::ip::tcp;

Endpoints resolve(const Address& address) {
  asio::io_context io;
  std::error_code error;
  const auto results = tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                                 tcp::resolver::numeric_service, error);
  if (error) {
    throw ConnectionError("cannot find the host " + address.host + ": " + error_text(error));
  }
  return {results.begin(), results.end()};
}

void HostLookup::start(const Address& address, Handler handler) {
  if (resolver_) {
    return;
  }
  std::error_code is_name;
  if (const auto number = asio::ip::make_address(address.host, is_name); !is_name) {
    handler({{number, address.port}}, "");
    return;
  }
  resolver_ = std::make_shared<tcp::resolver>(*io_);
  // A search cannot be cancelled, so its handler may outlive this object.
  resolver_->async_resolve(address.host, std::to_string(address.port),
                           tcp::resolver::numeric_service,
                           [this, handler = std::move(handler), owned = std::weak_ptr(resolver_)](
                               std::error_code error, const tcp::resolver::results_type& results) {
                             if (!owned.expired()) {
                               resolver_.reset();
                               handler({results.begin(), results.end()}, error_text(error));
                             }
                           });
}

}  // namespace orrery::client
