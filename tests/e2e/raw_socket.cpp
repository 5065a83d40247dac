#include "e2e/raw_socket.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace orrery::test {
namespace {

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

sockaddr_in loopback(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

}  // namespace

RawSocket::RawSocket()
    : descriptor_(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {}

RawSocket::~RawSocket() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

RawSocket RawSocket::connect(std::uint16_t port, std::uint8_t host) {
  RawSocket own;
  if (host != 1) {
    sockaddr_in from = loopback(0);
    from.sin_addr.s_addr = htonl(INADDR_LOOPBACK - 1 + host);
    checked(bind(own.descriptor_, reinterpret_cast<const sockaddr*>(&from), sizeof from), "bind");
  }
  const int buffer_bytes = 16384;
  const timeval patience{60, 0};
  setsockopt(own.descriptor_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  setsockopt(own.descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address = loopback(port);
  checked(::connect(own.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "connect");
  return own;
}

RawSocket RawSocket::reserve_port() {
  RawSocket own;
  const sockaddr_in address = loopback(0);
  checked(bind(own.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "bind");
  return own;
}

std::uint16_t RawSocket::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  checked(getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  return ntohs(address.sin_port);
}

void RawSocket::send(protocol::Bytes bytes) const {
  checked(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL), "send");
}

void RawSocket::finish_sending() const { checked(shutdown(descriptor_, SHUT_WR), "shutdown"); }

std::string RawSocket::read_to_end() const {
  std::string text;
  std::array<char, 65536> buffer{};
  while (const ssize_t size = checked(recv(descriptor_, buffer.data(), buffer.size(), 0), "recv")) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
  return text;
}

void RawSocket::listen() const {
  const timeval patience{60, 0};
  const int on = 1;
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  checked(::listen(descriptor_, 1), "listen");
}

RawSocket RawSocket::accept() const {
  return RawSocket(checked(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC), "accept"));
}

std::string RawSocket::read_available() const {
  // Kept between calls: under TSan, clearing one at each call takes much of a core from a relay.
  static thread_local std::string buffer(65536, '\0');
  const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT);
  return buffer.substr(0, static_cast<std::size_t>(std::max<ssize_t>(0, size)));
}

std::size_t RawSocket::send_some(std::string_view text) const {
  const ssize_t size = ::send(descriptor_, text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  return static_cast<std::size_t>(std::max<ssize_t>(0, size));
}

}  // namespace orrery::test
