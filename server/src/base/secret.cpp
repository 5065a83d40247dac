#include "base/secret.hpp"

#include <array>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <vector>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <orrery/protocol/user_file.hpp>

#include "base/input_error.hpp"
#include "base/read_file.hpp"

namespace orrery::server {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void require_crypto(bool done) {
  if (!done) {
    throw std::runtime_error("OpenSSL has failed");
  }
}

Digest sha256(std::string_view bytes) {
  Digest digest{};
  require_crypto(SHA256(unsigned_bytes(bytes), bytes.size(), digest.data()) != nullptr);
  return digest;
}

std::string hex_digits(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

}  // namespace

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  require_crypto(RAND_bytes(random.data(), static_cast<int>(bytes)) == 1);
  return hex_digits(random);
}

std::string sha256_hex(std::string_view bytes) { return hex_digits(sha256(bytes)); }

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  Digest digest{};
  require_crypto(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_bytes(bytes),
                      bytes.size(), digest.data(), nullptr) != nullptr);
  return {digest.begin(), digest.end()};
}

bool same_secret(std::string_view a, std::string_view b) {
  return CRYPTO_memcmp(sha256(a).data(), sha256(b).data(), SHA256_DIGEST_LENGTH) == 0;
}

std::string read_secret(const std::string& file, const char* variable, std::size_t least) {
  const char* inherited = std::getenv(variable);
  if (file.empty() && inherited == nullptr) {
    return {};
  }
  std::string secret = protocol::trimmed(
      file.empty() ? inherited : read_text_file(file, "secret", max_secret_bytes));
  if (secret.size() < least || secret.size() > max_secret_bytes) {
    throw InputError((file.empty() ? variable : file) + ": a secret must have from " +
                     std::to_string(least) + " to " + std::to_string(max_secret_bytes) +
                     " bytes; make one with `openssl rand -hex 32`");
  }
  return secret;
}

}  // namespace orrery::server
