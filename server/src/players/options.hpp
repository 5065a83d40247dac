// The operator's settings for players and services.
#pragma once

#include <cstddef>
#include <string>

namespace orrery::server {

struct PlayOptions {
  /// How long a player is kept after its connection is lost, in simulated time.
  double grace_seconds = 30;
  /// With those in their grace period.
  std::size_t max_players = 10'000;
  // Per second, for each. Further commands wait.
  double command_rate = 100;
  double service_rate = 100'000;
  /// The file that outbox events are added to, if any.
  std::string outbox{};
};

}  // namespace orrery::server
