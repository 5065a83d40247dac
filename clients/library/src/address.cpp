#include <algorithm>
#include <charconv>
#include <memory>
#include <stdexcept>

#include <orrery/client/address.hpp>

namespace orrery::client {

Address Address::parse(std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const std::string_view digits = text.substr(std::min(colon + 1, text.size()));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) {
    host = host.substr(1, host.size() - 2);
  }
  std::uint16_t port = 0;
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, port);
  if (host.empty() || (!bracketed && host.find(':') != std::string_view::npos) ||
      error != std::errc{} || end != last || port == 0) {
    throw std::invalid_argument("'" + std::string(text) +
                                "' is not HOST:PORT, such as 127.0.0.1:7777");
  }
  return {std::string(host), port};
}

std::string Address::to_string() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
         std::to_string(port);
}

}  // namespace orrery::client
