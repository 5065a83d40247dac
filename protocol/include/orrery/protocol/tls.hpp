// The certificates for TLS 1.2 and later.
#pragma once

#include <chrono>
#include <memory>
#include <string>

struct ssl_ctx_st;

namespace orrery::protocol {

/// The certificates for one side of TLS connections. Copies share them, and any thread may use
/// them.
class TlsContext {
 public:
  /// Loads a server's certificate, which may be followed by its chain, and its key. Both are PEM
  /// files. Throws std::invalid_argument if they cannot be used.
  static TlsContext for_server(const std::string& certificate_file, const std::string& key_file);
  /// Makes a client's context, which trusts the authorities in a PEM file, or with "" those of the
  /// system. Throws std::invalid_argument if the file cannot be used.
  static TlsContext for_client(const std::string& authorities_file);

  /// Returns when a server's certificate stops being valid. A client's context never expires.
  [[nodiscard]] std::chrono::sys_seconds expiry() const;

 private:
  friend class TlsStream;
  explicit TlsContext(bool serves);

  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace orrery::protocol
