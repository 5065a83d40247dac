#include "players/public_key.hpp"

#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/ecdsa.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "base/base64url.hpp"
#include "base/input_error.hpp"
#include "base/read_file.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t coordinate_bytes = 32;
constexpr int least_rsa_bits = 2048;
constexpr int most_rsa_bits = 8192;

template <class T>
auto owned(T* pointer, void (*release)(T*)) {
  if (pointer == nullptr) {
    throw std::bad_alloc();
  }
  return std::unique_ptr<T, void (*)(T*)>(pointer, release);
}

const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

auto big_number(std::string_view bytes) {
  return owned(BN_bin2bn(octets(bytes), static_cast<int>(bytes.size()), nullptr), BN_free);
}

/// Null if OpenSSL will not have it.
std::shared_ptr<EVP_PKEY> build_key(const char* type, OSSL_PARAM_BLD& builder) {
  const auto parameters = owned(OSSL_PARAM_BLD_to_param(&builder), OSSL_PARAM_free);
  const auto context = owned(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  EVP_PKEY_fromdata_init(context.get());
  EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get());
  ERR_clear_error();
  return {key, EVP_PKEY_free};
}

std::shared_ptr<EVP_PKEY> rsa_key(const std::string& modulus, const std::string& exponent) {
  const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  const auto n = big_number(modulus);
  const auto e = big_number(exponent);
  // With an exponent of 1, anyone could sign.
  if (BN_num_bits(n.get()) < least_rsa_bits || BN_num_bits(n.get()) > most_rsa_bits ||
      BN_num_bits(e.get()) < 2 || BN_num_bits(e.get()) > 64) {
    return nullptr;
  }
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get());
  return build_key("RSA", *builder);
}

std::shared_ptr<EVP_PKEY> p256_key(const std::string& x, const std::string& y) {
  const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  // Some issuers leave out a coordinate's leading zeros.
  const auto padded = [](const std::string& coordinate) {
    return std::string(coordinate_bytes - std::min(coordinate.size(), coordinate_bytes), '\0') +
           coordinate;
  };
  const std::string point = char{POINT_CONVERSION_UNCOMPRESSED} + padded(x) + padded(y);
  OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0);
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                   point.size());
  return build_key("EC", *builder);
}

/// Nothing for a key of another kind, and a null key for one that is spoilt.
std::optional<PublicKey> key_in(const nlohmann::json& entry) {
  const auto member = [&](const char* name) { return entry.value(name, std::string()); };
  const bool rsa = member("kty") == "RSA";
  const std::string_view algorithm = rsa ? "RS256" : "ES256";
  if (!(rsa || (member("kty") == "EC" && member("crv") == "P-256")) ||
      (entry.contains("alg") && member("alg") != algorithm) ||
      (entry.contains("use") && member("use") != "sig")) {
    return std::nullopt;
  }
  return PublicKey{algorithm,
                   rsa ? rsa_key(from_base64url(member("n")), from_base64url(member("e")))
                       : p256_key(from_base64url(member("x")), from_base64url(member("y")))};
}

// A token has the two numbers side by side, and OpenSSL takes them as DER.
std::string der_signature(std::string_view numbers) {
  const auto signature = owned(ECDSA_SIG_new(), ECDSA_SIG_free);
  auto r = big_number(numbers.substr(0, coordinate_bytes));
  auto s = big_number(numbers.substr(coordinate_bytes));
  ECDSA_SIG_set0(signature.get(), r.release(), s.release());
  std::string der(static_cast<std::size_t>(i2d_ECDSA_SIG(signature.get(), nullptr)), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  i2d_ECDSA_SIG(signature.get(), &end);
  return der;
}

}  // namespace

bool PublicKey::has_signed(std::string_view bytes, std::string_view signature) const {
  const bool elliptic = algorithm == "ES256";
  if (elliptic && signature.size() != 2 * coordinate_bytes) {
    return false;
  }
  const std::string own = elliptic ? der_signature(signature) : std::string(signature);
  const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool valid =
      EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
      EVP_DigestVerify(context.get(), octets(own), own.size(), octets(bytes), bytes.size()) == 1;
  ERR_clear_error();
  return valid;
}

std::vector<PublicKey> read_key_set(const std::string& path) {
  const std::string text = read_text_file(path, "key set", PublicKey::max_set_bytes);
  std::vector<PublicKey> keys;
  try {
    const nlohmann::json set = nlohmann::json::parse(text);
    std::size_t number = 0;
    for (const nlohmann::json& entry : set.at("keys")) {
      ++number;
      if (const std::optional<PublicKey> key = key_in(entry); key && key->key) {
        keys.push_back(*key);
      } else if (key) {
        throw InputError(fmt::format(
            "{}: key {} is neither an RSA key of {} to {} bits nor a point on the curve P-256",
            path, number, least_rsa_bits, most_rsa_bits));
      }
    }
  } catch (const nlohmann::json::parse_error& error) {
    // The parser's message would quote the file, which may be a secret given by mistake.
    throw InputError(fmt::format("{}: the key set is not JSON, from byte {} on", path, error.byte));
  } catch (const nlohmann::json::exception&) {
    throw InputError(path + R"(: expected a JSON Web Key Set, as in {"keys": [{"kty": "RSA", ...)");
  }
  if (keys.empty() || keys.size() > PublicKey::max_in_set) {
    throw InputError(fmt::format("{}: expected 1 to {} keys for RS256 or ES256, and found {}", path,
                                 PublicKey::max_in_set, keys.size()));
  }
  return keys;
}

}  // namespace orrery::server
