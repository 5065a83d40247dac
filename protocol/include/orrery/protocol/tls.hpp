// The certificates for TLS 1.2 and later.
#pragma once

#include <chrono>
#include <memory>
#include <string>

struct ssl_ctx_st;

namespace orrery::protocol {

/// Copies share it, and any thread may use it. Its makers throw std::invalid_argument.
class TlsContext {
 public:
  /// Both are PEM files. The certificate's may have its chain after it.
  static TlsContext for_server(const std::string& certificate_file, const std::string& key_file);
  /// It trusts the authorities in the PEM file, or with no file those of the system.
  static TlsContext for_client(const std::string& authorities_file);

  /// When a server's certificate stops being valid. For a client, never.
  [[nodiscard]] std::chrono::sys_seconds expiry() const;

 private:
  friend class TlsStream;
  explicit TlsContext(bool serves);

  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace orrery::protocol
