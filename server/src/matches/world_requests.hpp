// Carries out the Transfer and OpenWorld components that systems add. Each stays on its entity
// until the store's answer has been journalled, so a recovered world asks again by itself.
#pragma once

#include <map>

#include <orrery/ecs/query.hpp>
#include <orrery/server/matches.hpp>

#include "matches/account_writer.hpp"

namespace orrery::server {

/// For a world that has `matches::install`. Only the tick thread uses it.
class WorldRequests {
 public:
  /// Further ones wait for their turn.
  static constexpr std::size_t max_transfers = 256;
  static constexpr std::size_t max_openings = 16;

  WorldRequests(MatchContext context, AccountWriter& writer);

  /// Before a tick.
  void serve(TimePoint now);
  [[nodiscard]] bool has_transfers() const { return !travellers_.empty(); }

 private:
  struct Route {
    Whereabouts world;
    std::optional<Lease> guest_lease{};
  };

  struct Transfer {
    std::string world;
    std::future<Route> answer;
  };

  struct Opening {
    WorldOrder order;
    std::future<Whereabouts> answer{};
    TimePoint ask_at{};
  };

  void begin_transfer(Entity player);
  void finish_transfer(Entity player, Transfer& transfer);
  /// Returns why not, if it does not.
  std::string depart(Entity player, const std::string& world, const Route& route);
  void begin_opening(Entity entity);
  /// Returns whether it has been answered.
  bool advance(Entity entity, Opening& opening, TimePoint now);
  void answer(Entity entity, const std::string& name, const std::string& problem) const;

  MatchContext context_;
  AccountWriter* writer_;
  Query<With<Player, matches::Transfer>, Without<Leaving, Kick>, Including<Disabled>> travellers_;
  Query<With<matches::OpenWorld>, Including<Disabled>> openers_;
  std::map<Entity, Transfer> transfers_;
  std::map<Entity, Opening> openings_;
};

}  // namespace orrery::server
