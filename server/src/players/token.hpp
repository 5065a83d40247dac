// Join tokens: JSON Web Tokens, signed with HS256.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "players/token_claims.hpp"

namespace orrery::server {

/// HS256 asks for a key as long as its hash.
inline constexpr std::size_t min_token_secret_bytes = 32;
/// By Role.
inline constexpr std::array<std::string_view, 4> role_names{"none", "spectator", "player",
                                                            "service"};

std::string mint_token(const TokenClaims& granted, std::chrono::sys_seconds expiry,
                       std::string_view secret);

/// Who may connect. It does not change once the I/O thread runs.
struct TokenVerifier {
  /// With none, no token is valid.
  std::string secret{};
  /// That of a client with no token.
  Role anonymous = Role::player;

  /// Throws ProtocolError, with a reason that has nothing of the token in it.
  [[nodiscard]] TokenClaims check(std::string_view token, std::string_view world,
                                  std::chrono::system_clock::time_point now) const;
};

}  // namespace orrery::server
