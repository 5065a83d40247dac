// Join tokens: JSON Web Tokens, signed with HS256, RS256 or ES256.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "players/public_key.hpp"
#include "players/token_claims.hpp"

namespace orrery::server {

/// HS256 asks for a key as long as its hash.
inline constexpr std::size_t min_token_secret_bytes = 32;
/// By Role.
inline constexpr std::array<std::string_view, 4> role_names{"none", "spectator", "player",
                                                            "service"};

/// An audience or an issuer that is empty is left out.
std::string mint_token(const TokenClaims& granted, std::chrono::sys_seconds expiry,
                       std::string_view secret, const std::string& audience = "",
                       const std::string& issuer = "");

/// Who may connect.
struct TokenVerifier {
  /// For HS256.
  std::string secret{};
  /// That of a client with no token.
  Role anonymous = Role::player;
  std::vector<PublicKey> keys{};
  /// If there are any, a token must name one of each.
  std::vector<std::string> audiences{};
  std::vector<std::string> issuers{};
  /// How far the issuer's clock may be from ours.
  double leeway_seconds = 0;
  /// That of a token that names no role.
  Role default_role = Role::none;

  [[nodiscard]] bool takes_tokens() const { return !secret.empty() || !keys.empty(); }

  /// Throws ProtocolError, with a reason that has nothing of the token in it.
  [[nodiscard]] TokenClaims check(std::string_view token, std::string_view world,
                                  std::chrono::system_clock::time_point now) const;
  /// Whether `check` would pass.
  [[nodiscard]] bool lets_in(std::string_view token, std::string_view world,
                             std::chrono::system_clock::time_point now) const;
};

}  // namespace orrery::server
