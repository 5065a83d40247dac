// What a client is allowed to be, by its join token or for want of one.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/protocol/struct.hpp>

#include "base/world_name.hpp"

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

/// Whether a token with this `world` is good for the world of that name.
inline bool covers(std::string_view claimed, std::string_view world) {
  return claimed.empty() || claimed == world || claimed == queue_of(world);
}

}  // namespace orrery::server
