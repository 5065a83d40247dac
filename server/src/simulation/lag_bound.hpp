// Bounds how far back a player may say that it was seeing, and makes entries of what is left. The
// bound follows from a measured round trip, which a replay does not have, so the journal gets only
// its results.
#pragma once

#include <cstdint>

#include <orrery/protocol/play.hpp>

#include "simulation/entry.hpp"

namespace orrery {
struct ViewDelay;
}

namespace orrery::server {

class Simulation;

[[nodiscard]] ViewDelay view_delay_of(const Entry::Delay& delay);

/// For one player, before one tick.
class LagBound {
 public:
  /// The allowance in a world that does not rewind. Its systems may keep a history of their own,
  /// and its clients may draw as far back as theirs goes.
  static constexpr double plain_allowance_seconds = 1;

  LagBound(Simulation& simulation, double round_trip_seconds, unsigned ticks_per_snapshot);

  [[nodiscard]] protocol::Answer apply_input(Entity player, protocol::Input input) const;
  /// Brings the player's ViewDelay under this bound. Call it before a command.
  void renew(Entity player) const;

 private:
  void set_delay(Entity player, double ticks) const;

  Simulation* simulation_;
  unsigned ticks_per_snapshot_;
  /// Behind the next tick. It is at least 1, because no player has seen that one.
  std::uint32_t allowed_ticks_;
};

}  // namespace orrery::server
