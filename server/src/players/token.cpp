// The signature is checked first, in constant time, so no parser ever sees a stranger's bytes.
#include "players/token.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include <orrery/protocol/error.hpp>

#include "base/secret.hpp"

namespace orrery::server {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 9> reserved_claims{"sub", "role", "world", "exp", "nbf",
                                                          "iat", "iss",  "aud",   "jti"};

[[noreturn]] void turn_away(const std::string& why) {
  throw protocol::ProtocolError(why, protocol::Reason::unauthorised);
}

std::string to_base64url(std::string_view bytes) {
  std::string text((4 * ((bytes.size() + 2) / 3)) + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  text.resize(((4 * bytes.size()) + 2) / 3);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

Json object_in(std::string_view base64url) {
  std::string text(base64url);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  bytes.resize(size < 0 ? 0 : base64url.size() * 3 / 4);
  Json object = Json::parse(bytes, nullptr, false);
  if (!object.is_object()) {
    turn_away("the token is not a JSON Web Token");
  }
  return object;
}

Json verified_claims(std::string_view token, std::string_view secret) {
  const std::size_t last_dot = token.rfind('.');
  const std::string_view body = token.substr(0, last_dot);
  if (secret.empty() || std::ranges::count(token, '.') != 2 ||
      !same_secret(token.substr(last_dot + 1), to_base64url(hmac_sha256(secret, body)))) {
    turn_away(secret.empty() ? "this server takes no tokens, because it has no token secret"
                             : "the token is not signed with this server's secret");
  }
  if (object_in(body.substr(0, body.find('.')))["alg"] != "HS256") {
    turn_away("the token's algorithm must be HS256");
  }
  return object_in(body.substr(body.find('.') + 1));
}

std::string text_claim(const Json& claims, const std::string& name) {
  const Json claim = claims.value(name, Json(""));
  if (!claim.is_string()) {
    turn_away("the token's " + name + " must be text");
  }
  return claim.get<std::string>();
}

// Nested claims get the names that nested fields have.
void flatten_claim(const std::string& name, const Json& claim, protocol::Fields& fields) {
  if (claim.is_structured()) {
    for (const auto& [key, inner] : claim.items()) {
      std::string path = name;
      path.append(claim.is_array() ? "[" : ".").append(key).append(claim.is_array() ? "]" : "");
      flatten_claim(path, inner, fields);
    }
  } else if (claim.is_string()) {
    fields.emplace_back(name, claim.get<std::string>());
  } else if (claim.is_boolean()) {
    fields.emplace_back(name, claim.get<bool>());
  } else if (claim.is_number_unsigned()) {
    fields.emplace_back(name, claim.get<std::uint64_t>());
  } else if (claim.is_number_integer()) {
    fields.emplace_back(name, claim.get<std::int64_t>());
  } else if (claim.is_number()) {
    fields.emplace_back(name, claim.get<double>());
  }
}

}  // namespace

std::string mint_token(const TokenClaims& granted, std::chrono::sys_seconds expiry,
                       std::string_view secret) {
  Json claims;
  for (const auto& [name, scalar] : granted.claims) {
    if (std::ranges::find(reserved_claims, name) != reserved_claims.end()) {
      throw std::invalid_argument("the claim '" + name + "' has a meaning of its own");
    }
    claims[name] = std::visit([](const auto& value) { return Json(value); }, scalar);
  }
  claims["role"] = role_names.at(static_cast<std::size_t>(granted.role));
  claims["exp"] = expiry.time_since_epoch().count();
  for (const auto& [name, text] :
       {std::pair("sub", granted.subject), std::pair("world", granted.world)}) {
    if (!text.empty()) {
      claims[name] = text;
    }
  }
  const std::string body =
      to_base64url(R"({"alg":"HS256","typ":"JWT"})") + "." +
      to_base64url(claims.dump(-1, ' ', false, Json::error_handler_t::replace));
  return body + "." + to_base64url(hmac_sha256(secret, body));
}

TokenClaims TokenVerifier::check(std::string_view token, std::string_view world,
                                 std::chrono::system_clock::time_point now) const {
  if (token.empty()) {
    if (anonymous == Role::none) {
      turn_away("this server needs a join token");
    }
    return {anonymous};
  }
  Json claims = verified_claims(token, secret);
  const double seconds = std::chrono::duration<double>(now.time_since_epoch()).count();
  if (!claims["exp"].is_number()) {
    turn_away("the token has no expiry");
  }
  if (seconds >= claims["exp"].get<double>()) {
    turn_away("the token has expired");
  }
  if (claims["nbf"].is_number() && seconds < claims["nbf"].get<double>()) {
    turn_away("the token is not valid yet");
  }
  const auto* role =
      std::find(role_names.begin() + 1, role_names.end(), text_claim(claims, "role"));
  if (role == role_names.end()) {
    turn_away("the token's role must be spectator, player or service");
  }
  TokenClaims granted{static_cast<Role>(role - role_names.begin()), text_claim(claims, "sub"),
                      text_claim(claims, "world")};
  if (!granted.world.empty() && granted.world != world) {
    turn_away("the token is for another world");
  }
  for (const auto& [name, claim] : claims.items()) {
    flatten_claim(name, claim, granted.claims);
  }
  return granted;
}

}  // namespace orrery::server
