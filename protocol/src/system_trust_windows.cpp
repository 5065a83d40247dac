// Windows says which authorities lead to a server's certificate, and OpenSSL then checks that chain
// as it does everywhere. Reading the store of roots, as OpenSSL's own "winstore" does, is not
// enough: Windows fetches most roots only when a chain first needs them, and keeps what it
// distrusts in another store.
#include <memory>

#include "system_trust.hpp"

// OpenSSL's headers come last, because they undo macros of these that clash with their names.
// clang-format off
#define CERT_CHAIN_PARA_HAS_EXTRA_FIELDS
#include <windows.h>
#include <wincrypt.h>
#include <openssl/ssl.h>
// clang-format on

namespace orrery::protocol {
namespace {

constexpr DWORD longest_root_fetch_ms = 5000;

template <auto Free>
struct Freeing {
  void operator()(auto* held) const { Free(held); }
};
void close_store(HCERTSTORE store) { CertCloseStore(store, 0); }
void free_list(STACK_OF(X509) * list) { sk_X509_pop_free(list, X509_free); }

using Store = std::unique_ptr<void, Freeing<close_store>>;
using Certificate = std::unique_ptr<const CERT_CONTEXT, Freeing<CertFreeCertificateContext>>;
using Chain = std::unique_ptr<const CERT_CHAIN_CONTEXT, Freeing<CertFreeCertificateChain>>;
using List = std::unique_ptr<STACK_OF(X509), Freeing<free_list>>;

Certificate add_to(const Store& store, X509* certificate) {
  unsigned char* bytes = nullptr;
  const CERT_CONTEXT* added = nullptr;
  if (const int size = i2d_X509(certificate, &bytes); size > 0) {
    CertAddEncodedCertificateToStore(store.get(), X509_ASN_ENCODING, bytes,
                                     static_cast<DWORD>(size), CERT_STORE_ADD_ALWAYS, &added);
  }
  OPENSSL_free(bytes);
  return Certificate(added);
}

/// Null if Windows cannot make one.
Chain chain_of(X509_STORE_CTX* check) {
  const Store sent(CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, nullptr));
  const Certificate own = sent ? add_to(sent, X509_STORE_CTX_get0_cert(check)) : nullptr;
  if (!own) {
    return nullptr;
  }
  const STACK_OF(X509)* others = X509_STORE_CTX_get0_untrusted(check);
  for (int index = 0; index < sk_X509_num(others); ++index) {
    add_to(sent, sk_X509_value(others, index));
  }
  char purpose[] = szOID_PKIX_KP_SERVER_AUTH;
  char* purposes = purpose;
  CERT_CHAIN_PARA wanted{};
  wanted.cbSize = sizeof wanted;
  wanted.RequestedUsage = {USAGE_MATCH_TYPE_AND, {1, &purposes}};
  wanted.dwUrlRetrievalTimeout = longest_root_fetch_ms;
  const CERT_CHAIN_CONTEXT* chain = nullptr;
  // With AIA, a server's certificate could make the client fetch any address.
  CertGetCertificateChain(nullptr, own.get(), nullptr, sent.get(), &wanted, CERT_CHAIN_DISABLE_AIA,
                          nullptr, &chain);
  return Chain(chain);
}

/// Empty unless Windows trusts the chain. Dates are left to OpenSSL, whose message names the fault.
List trusted_part(const Chain& chain) {
  List trusted(sk_X509_new_null());
  if (!trusted || !chain || chain->cChain == 0 ||
      (chain->TrustStatus.dwErrorStatus & ~DWORD{CERT_TRUST_IS_NOT_TIME_VALID}) != 0) {
    return trusted;
  }
  const CERT_SIMPLE_CHAIN& links = *chain->rgpChain[0];
  for (DWORD index = 0; index < links.cElement; ++index) {
    const CERT_CONTEXT& link = *links.rgpElement[index]->pCertContext;
    const unsigned char* bytes = link.pbCertEncoded;
    X509* certificate = d2i_X509(nullptr, &bytes, static_cast<long>(link.cbCertEncoded));
    if (certificate != nullptr && sk_X509_push(trusted.get(), certificate) <= 0) {
      X509_free(certificate);
    }
  }
  return trusted;
}

int verify(X509_STORE_CTX* check, void* /*unused*/) {
  const List trusted = trusted_part(chain_of(check));
  X509_STORE_CTX_set0_trusted_stack(check, trusted.get());
  const int result = X509_verify_cert(check);
  X509_STORE_CTX_set0_trusted_stack(check, nullptr);
  return result;
}

}  // namespace

int trust_system_authorities(SSL_CTX* context) {
  SSL_CTX_set_cert_verify_callback(context, verify, nullptr);
  return 1;
}

}  // namespace orrery::protocol
