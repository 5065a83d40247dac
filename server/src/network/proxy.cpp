#include "network/proxy.hpp"

#include <algorithm>
#include <sstream>

#include <orrery/protocol/user_file.hpp>

namespace orrery::server {
namespace {

using asio::ip::tcp;

constexpr std::string_view text_signature = "PROXY ";
constexpr std::size_t max_text_header = 107;
constexpr std::string_view binary_signature{"\r\n\r\n\0\r\nQUIT\n", 12};

struct ProxyHeader {
  std::size_t size = 0;
  std::optional<tcp::endpoint> client{};
};

void require_sound(bool sound) {
  if (!sound) {
    throw std::invalid_argument("its PROXY header is malformed, or too long");
  }
}

std::optional<asio::ip::address> address_in(const std::string& text) {
  std::error_code invalid;
  const asio::ip::address address = asio::ip::make_address(text, invalid);
  return invalid ? std::nullopt : std::optional(address);
}

// The next three give nothing until they have enough bytes to tell.

std::optional<ProxyHeader> read_text_header(std::string_view bytes) {
  const std::size_t end = bytes.substr(0, max_text_header).find("\r\n");
  if (end == std::string_view::npos) {
    require_sound(bytes.size() < max_text_header);
    return std::nullopt;
  }
  std::istringstream words{std::string(bytes.substr(0, end).substr(text_signature.size()))};
  std::string family;
  std::string source;
  std::string destination;
  std::uint16_t port = 0;
  words >> family >> source >> destination >> port;
  if (family == "UNKNOWN") {
    return ProxyHeader{end + 2};
  }
  const std::optional<asio::ip::address> address = address_in(source);
  require_sound(words && address && (family == "TCP4" || family == "TCP6"));
  return ProxyHeader{end + 2, tcp::endpoint(address.value_or(asio::ip::address()), port)};
}

std::uint16_t big_endian(std::string_view bytes, std::size_t offset) {
  return static_cast<std::uint16_t>((static_cast<unsigned char>(bytes[offset]) * 256) +
                                    static_cast<unsigned char>(bytes[offset + 1]));
}

/// The two addresses come first, and then the two ports.
template <class Address>
tcp::endpoint source_in(std::string_view body) {
  typename Address::bytes_type address{};
  require_sound(body.size() >= (2 * address.size()) + 4);
  body.copy(reinterpret_cast<char*>(address.data()), address.size());
  return {Address(address), big_endian(body, 2 * address.size())};
}

std::optional<ProxyHeader> read_binary_header(std::string_view bytes) {
  constexpr std::size_t head = 16;
  if (bytes.size() < head) {
    return std::nullopt;
  }
  const bool relays = bytes[12] == '\x21';
  const std::size_t size = head + big_endian(bytes, 14);
  require_sound((relays || bytes[12] == '\x20') && size <= ProxyHandler::max_header_bytes);
  if (bytes.size() < size) {
    return std::nullopt;
  }
  const std::string_view body = bytes.substr(head, size - head);
  if (relays && bytes[13] == '\x11') {
    return ProxyHeader{size, source_in<asio::ip::address_v4>(body)};
  }
  if (relays && bytes[13] == '\x21') {
    return ProxyHeader{size, source_in<asio::ip::address_v6>(body)};
  }
  return ProxyHeader{size};
}

// No frame, request or TLS record starts as either signature does.
std::optional<ProxyHeader> read_proxy_header(std::string_view bytes) {
  if (bytes.starts_with(text_signature)) {
    return read_text_header(bytes);
  }
  if (bytes.starts_with(binary_signature)) {
    return read_binary_header(bytes);
  }
  const bool may_come = text_signature.starts_with(bytes) || binary_signature.starts_with(bytes);
  return may_come ? std::nullopt : std::optional(ProxyHeader{});
}

/// Some proxies add the port, as in 192.0.2.1:4711 and [2001:db8::1]:4711.
std::optional<asio::ip::address> hop_in(std::string_view entry) {
  const std::string text = protocol::trimmed(entry);
  if (text.starts_with('[')) {
    return address_in(text.substr(1, text.find(']') - 1));
  }
  return address_in(std::ranges::count(text, ':') == 1 ? text.substr(0, text.find(':')) : text);
}

}  // namespace

bool is_trusted(const asio::ip::address& address, std::span<const AddressRange> proxies) {
  const asio::ip::address_v6 six =
      address.is_v4() ? make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6();
  return std::ranges::any_of(
      proxies, [&](const AddressRange& range) { return range.contains(six.to_bytes()); });
}

asio::ip::address forwarded_for(std::string_view header, asio::ip::address peer,
                                std::span<const AddressRange> proxies) {
  while (!header.empty() && is_trusted(peer, proxies)) {
    const std::size_t comma = header.rfind(',');
    const std::optional<asio::ip::address> hop = hop_in(header.substr(comma + 1));
    if (!hop) {
      break;
    }
    peer = *hop;
    header = comma != std::string_view::npos ? header.substr(0, comma) : "";
  }
  return peer;
}

void ProxyHandler::receive(protocol::Bytes bytes, TimePoint now) {
  if (ending_) {
    return;
  }
  received_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::optional<ProxyHeader> header;
  try {
    header = read_proxy_header(received_);
  } catch (const std::invalid_argument& error) {
    complaint_ = error.what();
    ending_ = true;
  }
  if (!header) {
    return;
  }
  successor_ = open_(header->client);
  ending_ = true;
  if (successor_ && header->size < received_.size()) {
    successor_->receive(std::as_bytes(std::span(received_)).subspan(header->size), now);
  }
}

}  // namespace orrery::server
