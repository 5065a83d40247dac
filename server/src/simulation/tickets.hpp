// The hashes of the secrets with which players come back. They are kept outside the world, so its
// hash and its dumps neither depend on them nor give them away.
#pragma once

#include <map>
#include <string>

#include <orrery/ecs/entity.hpp>

namespace orrery::server {

struct Ticket {
  std::string current;
  /// It also counts, until the player shows that it has heard of the current one.
  std::string previous{};

  bool operator==(const Ticket&) const = default;
};

/// By player.
using Tickets = std::map<Entity, Ticket>;

}  // namespace orrery::server
