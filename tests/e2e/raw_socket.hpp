// A blocking TCP socket on the loopback address, for playing a peer that breaks the rules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <orrery/protocol/frame.hpp>

namespace orrery::test {

class RawSocket {
 public:
  /// Its receive buffer is small, so that a server soon finds it full. It is at 127.0.0.`host`.
  static RawSocket connect(std::uint16_t port, std::uint8_t host = 1);
  /// Holds a free port without listening, so that connections to it are refused.
  static RawSocket reserve_port();

  RawSocket(RawSocket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~RawSocket();

  [[nodiscard]] std::uint16_t port() const;
  void send(protocol::Bytes bytes) const;
  void send(std::string_view text) const { send(std::as_bytes(std::span(text))); }
  void finish_sending() const;
  /// Throws if the peer resets the connection, or is silent for a minute.
  [[nodiscard]] std::string read_to_end() const;

  // For a proxy. Accepting waits for up to a minute, and the other two do not wait.
  void listen() const;
  [[nodiscard]] RawSocket accept() const;
  [[nodiscard]] std::string read_available() const;
  [[nodiscard]] std::size_t send_some(std::string_view text) const;

 private:
  RawSocket();
  explicit RawSocket(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace orrery::test
