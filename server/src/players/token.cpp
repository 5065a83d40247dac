// The signature is checked first, so no parser ever sees a stranger's bytes.
#include "players/token.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include <orrery/protocol/error.hpp>

#include "base/base64url.hpp"
#include "base/secret.hpp"

namespace orrery::server {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 9> reserved_claims{"sub", "role", "world", "exp", "nbf",
                                                          "iat", "iss",  "aud",   "jti"};

[[noreturn]] void turn_away(const std::string& why) {
  throw protocol::ProtocolError(why, protocol::Reason::unauthorised);
}

Json object_in(std::string_view base64url) {
  Json object = Json::parse(from_base64url(base64url), nullptr, false);
  if (!object.is_object()) {
    turn_away("the token is not a JSON Web Token");
  }
  return object;
}

/// That of the key that has signed it. The token has no say in which is used.
std::string signer_algorithm(std::string_view body, std::string_view signature,
                             const TokenVerifier& verifier) {
  if (!verifier.secret.empty() &&
      same_secret(signature, to_base64url(hmac_sha256(verifier.secret, body)))) {
    return "HS256";
  }
  const std::string decoded = verifier.keys.empty() ? "" : from_base64url(signature);
  const auto signer = std::ranges::find_if(
      verifier.keys, [&](const PublicKey& key) { return key.has_signed(body, decoded); });
  return signer != verifier.keys.end() ? std::string(signer->algorithm) : "";
}

Json verified_claims(std::string_view token, const TokenVerifier& verifier) {
  if (!verifier.takes_tokens()) {
    turn_away("this server takes no tokens, because it has no token secret");
  }
  const std::size_t last_dot = token.rfind('.');
  const std::string_view body = token.substr(0, last_dot);
  const std::string algorithm = std::ranges::count(token, '.') == 2
                                    ? signer_algorithm(body, token.substr(last_dot + 1), verifier)
                                    : "";
  if (algorithm.empty()) {
    turn_away(verifier.keys.empty() ? "the token is not signed with this server's secret"
                                    : "the token is not signed with any of this server's keys");
  }
  Json header = object_in(body.substr(0, body.find('.')));
  if (header["alg"] != algorithm) {
    turn_away("the token's algorithm must be " + algorithm);
  }
  if (header.contains("crit")) {
    turn_away("the token's header has crit, and the server knows no extensions");
  }
  return object_in(body.substr(body.find('.') + 1));
}

/// The claim is a text or a list of texts.
bool names_any(const Json& claim, const std::vector<std::string>& wanted) {
  const auto is_wanted = [&](const Json& name) {
    return name.is_string() && std::ranges::count(wanted, name.get<std::string>()) != 0;
  };
  return wanted.empty() || is_wanted(claim) ||
         (claim.is_array() &&
          std::ranges::any_of(claim.get_ref<const Json::array_t&>(), is_wanted));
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
                       std::string_view secret, const std::string& audience,
                       const std::string& issuer) {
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
       {std::pair("sub", granted.subject), std::pair("world", granted.world),
        std::pair("aud", audience), std::pair("iss", issuer)}) {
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
  Json claims = verified_claims(token, *this);
  const double seconds = std::chrono::duration<double>(now.time_since_epoch()).count();
  if (!claims["exp"].is_number()) {
    turn_away("the token has no expiry");
  }
  if (seconds - leeway_seconds >= claims["exp"].get<double>()) {
    turn_away("the token has expired");
  }
  if (claims["nbf"].is_number() && seconds + leeway_seconds < claims["nbf"].get<double>()) {
    turn_away("the token is not valid yet");
  }
  if (!names_any(claims.value("aud", Json()), audiences)) {
    turn_away("the token is for another audience");
  }
  if (!names_any(claims.value("iss", Json()), issuers)) {
    turn_away("the token is from another issuer");
  }
  claims.emplace("role", role_names.at(static_cast<std::size_t>(default_role)));
  const auto* role =
      std::find(role_names.begin() + 1, role_names.end(), text_claim(claims, "role"));
  if (role == role_names.end()) {
    turn_away("the token's role must be spectator, player or service");
  }
  TokenClaims granted{static_cast<Role>(role - role_names.begin()), text_claim(claims, "sub"),
                      text_claim(claims, "world")};
  if (!covers(granted.world, world)) {
    turn_away("the token is for another world");
  }
  for (const auto& [name, claim] : claims.items()) {
    flatten_claim(name, claim, granted.claims);
  }
  return granted;
}

bool TokenVerifier::lets_in(std::string_view token, std::string_view world,
                            std::chrono::system_clock::time_point now) const {
  try {
    return check(token, world, now).role != Role::none;
  } catch (const protocol::ProtocolError&) {
    return false;
  }
}

}  // namespace orrery::server
