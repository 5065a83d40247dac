// TLS with no socket: bytes from the link go in, and bytes for the link come out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/tls.hpp>

struct ssl_st;

namespace orrery::protocol {

class TlsStream {
 public:
  /// A client names the host or the IP address that the certificate must be for.
  explicit TlsStream(const TlsContext& context, const std::string& host = {});

  /// Appends what the bytes complete. Throws ProtocolError, after which `take` has an alert for the
  /// peer. Its reason is `unauthorised` if the certificate will not do.
  void decrypt(Bytes bytes, std::vector<std::byte>& plain);
  /// It may be used once the handshake is `established`.
  void encrypt(Bytes plain);
  /// Tells the peer that nothing more will come.
  void close();
  /// Appends what is to be sent.
  void take(std::vector<std::byte>& output);

  [[nodiscard]] bool established() const { return established_; }
  /// The peer has said that nothing more will come.
  [[nodiscard]] bool peer_closed() const;

 private:
  [[noreturn]] void fail();

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  bool established_ = false;
};

}  // namespace orrery::protocol
