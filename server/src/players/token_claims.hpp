// What a client is allowed to be, by its join token or for want of one.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/protocol/struct.hpp>

namespace orrery::server {

/// A player and a service may also just watch.
enum class Role : std::uint8_t { none, spectator, player, service };

struct TokenClaims {
  Role role = Role::player;
  /// A player's account, or the one name that a service may take.
  std::string subject{};
  /// The one world that it is for, or empty for any.
  std::string world{};
  protocol::Fields claims{};
};

}  // namespace orrery::server
