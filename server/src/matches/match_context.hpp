// What the parts of a MatchHost have in common. All of it must outlive them.
#pragma once

#include "base/log.hpp"
#include "exchange/server_state.hpp"
#include "matches/cluster.hpp"
#include "players/player_sessions.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

struct MatchContext {
  /// How soon the store is asked again.
  static constexpr std::chrono::milliseconds retry{100};

  [[nodiscard]] World& world() const { return simulation->world(); }
  [[nodiscard]] std::uint64_t tick() const { return world().time().tick; }
  /// Null unless the world has `matches::install`.
  [[nodiscard]] const MatchRules* rules() const { return simulation->applier().match_rules(); }

  Simulation* simulation;
  PlayerSessions* sessions;
  ServerState* state;
  Cluster* cluster;
  Log* log;
};

}  // namespace orrery::server
