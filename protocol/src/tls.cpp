#include <array>
#include <ctime>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/tls_stream.hpp>
#include <orrery/protocol/user_file.hpp>
#include <orrery/protocol/utf8_path.hpp>

#include "system_trust.hpp"

namespace orrery::protocol {
namespace {

// OpenSSL keeps a queue of errors for each thread, and the first is the cause.
std::string take_tls_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "an unknown error";
}

void require_loaded(int result, const std::string& file, const std::string& what) {
  if (result == 1) {
    return;
  }
  const std::string cause = take_tls_error();
  // OpenSSL does not know UTF-16 when it sees it, and this does.
  if (std::error_code ignored; std::filesystem::is_regular_file(utf8_path(file), ignored)) {
    read_text_file(file, "PEM", std::size_t{16} << 20);
  }
  throw std::invalid_argument(file + ": cannot use it as " + what + ": " + cause);
}

}  // namespace

TlsContext::TlsContext(bool serves)
    : context_(SSL_CTX_new(serves ? TLS_server_method() : TLS_client_method()), SSL_CTX_free) {
  if (!context_) {
    throw std::runtime_error("cannot set up TLS: " + take_tls_error());
  }
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context_.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context_.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
  // Or a key with a passphrase would make the server wait at the terminal.
  SSL_CTX_set_default_passwd_cb(context_.get(), [](char*, int, int, void*) { return 0; });
}

TlsContext TlsContext::for_server(const std::string& certificate_file,
                                  const std::string& key_file) {
  TlsContext result(true);
  SSL_CTX* context = result.context_.get();
  require_loaded(SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()),
                 certificate_file, "a PEM certificate");
  require_loaded(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM), key_file,
                 "the certificate's PEM key, with no passphrase");
  require_loaded(SSL_CTX_check_private_key(context), key_file, "the certificate's key");
  return result;
}

TlsContext TlsContext::for_client(const std::string& authorities_file) {
  TlsContext result(false);
  SSL_CTX* context = result.context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  require_loaded(authorities_file.empty()
                     ? trust_system_authorities(context)
                     : SSL_CTX_load_verify_locations(context, authorities_file.c_str(), nullptr),
                 authorities_file, "PEM certificates to trust");
  return result;
}

std::chrono::sys_seconds TlsContext::expiry() const {
  const X509* certificate = SSL_CTX_get0_certificate(context_.get());
  std::tm end{};
  if (certificate == nullptr || ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) != 1) {
    return std::chrono::sys_seconds::max();
  }
  const std::chrono::sys_days day =
      std::chrono::year(1900 + end.tm_year) / (1 + end.tm_mon) / end.tm_mday;
  return day + std::chrono::hours(end.tm_hour) + std::chrono::minutes(end.tm_min) +
         std::chrono::seconds(end.tm_sec);
}

TlsStream::TlsStream(const TlsContext& context, const std::string& host)
    : ssl_(SSL_new(context.context_.get()), SSL_free) {
  if (!ssl_) {
    throw std::bad_alloc();
  }
  SSL* ssl = ssl_.get();
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (SSL_is_server(ssl) == 1) {
    SSL_set_accept_state(ssl);
    return;
  }
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) != 1) {
    if (host.empty() || SSL_set1_host(ssl, host.c_str()) != 1) {
      throw std::invalid_argument("TLS needs the name of the server's host");
    }
    SSL_set_tlsext_host_name(ssl, host.c_str());
  }
  SSL_connect(ssl);
  ERR_clear_error();
}

void TlsStream::decrypt(Bytes bytes, std::vector<std::byte>& plain) {
  SSL* ssl = ssl_.get();
  ERR_clear_error();
  if (!peer_closed()) {
    BIO_write(SSL_get_rbio(ssl), bytes.data(), static_cast<int>(bytes.size()));
  }
  std::array<std::byte, 16'384> record;  // NOLINT(*-member-init): SSL_read fills it.
  int size = 0;
  do {
    plain.insert(plain.end(), record.begin(), record.begin() + size);
    size = SSL_read(ssl, record.data(), record.size());
  } while (size > 0);
  const int status = SSL_get_error(ssl, size);
  if (status != SSL_ERROR_WANT_READ && status != SSL_ERROR_ZERO_RETURN) {
    fail();
  }
  established_ = established_ || SSL_is_init_finished(ssl) == 1;
}

void TlsStream::encrypt(Bytes plain) {
  if (!plain.empty() && SSL_write(ssl_.get(), plain.data(), static_cast<int>(plain.size())) <= 0) {
    fail();
  }
}

void TlsStream::close() {
  if (established_) {
    SSL_shutdown(ssl_.get());
    ERR_clear_error();
  }
}

void TlsStream::take(std::vector<std::byte>& output) {
  BIO* bio = SSL_get_wbio(ssl_.get());
  if (const std::size_t size = BIO_ctrl_pending(bio); size != 0) {
    output.resize(output.size() + size);
    BIO_read(bio, &output[output.size() - size], static_cast<int>(size));
  }
}

bool TlsStream::peer_closed() const {
  return (SSL_get_shutdown(ssl_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

void TlsStream::fail() {
  const bool handshaking = !std::exchange(established_, false);
  const std::string cause = take_tls_error();
  if (const auto verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    throw ProtocolError(
        std::string("its certificate will not do: ") + X509_verify_cert_error_string(verdict),
        Reason::unauthorised);
  }
  throw ProtocolError(handshaking ? "the TLS handshake failed (do both sides use TLS?): " + cause
                                  : "TLS failed: " + cause,
                      handshaking ? Reason::wrong_version : Reason::other);
}

}  // namespace orrery::protocol
