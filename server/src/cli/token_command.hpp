// The `token` command, which mints a join token.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "players/token.hpp"

namespace orrery::server {

struct TokenOptions {
  TokenClaims granted;
  std::uint64_t seconds = 3600;
  std::string audience;
  std::string issuer;
  /// Each is NAME=VALUE. A value that reads as a number or a bool is one, unless it is quoted.
  std::vector<std::string> claims;
};

/// Throws InputError.
std::string make_token(const TokenOptions& options, const std::string& secret);

}  // namespace orrery::server
