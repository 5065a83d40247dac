// TLS 1.2 and later, with no socket: bytes from the link go in, and bytes for the link come out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <orrery/protocol/frame.hpp>

struct ssl_ctx_st;
struct ssl_st;

namespace orrery::protocol {

/// Copies share it, and any thread may use it. Its makers throw std::invalid_argument.
class TlsContext {
 public:
  /// Both are PEM files. The certificate's may have its chain after it.
  static TlsContext for_server(const std::string& certificate_file, const std::string& key_file);
  /// It trusts the authorities in the PEM file, or with no file those of the system.
  static TlsContext for_client(const std::string& authorities_file);

 private:
  friend class TlsStream;
  explicit TlsContext(bool serves);

  std::shared_ptr<ssl_ctx_st> context_;
};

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
