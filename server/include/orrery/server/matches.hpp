// Matches, profiles and moving between worlds. A system asks for each by adding a component, and
// the server answers with another, a few ticks later. docs/matches.md is the guide.
//
//   void referee(const Score& score, Commands commands) {
//     if (score.points >= 10) commands.create(Finish{"somebody has 10 points"}, score);
//   }
//
//   module.use(matches::install);
//   matches::keep_profile<Wallet>(module);
#pragma once

#include <cstdint>

#include <orrery/ecs/module.hpp>

namespace orrery {

namespace detail {

/// Attached to a module for each component of its profile.
struct ProfilePart {
  const ComponentType* type;
};

}  // namespace detail

namespace matches {

/// A world that was opened for a queue has this from its first tick.
struct Match {
  FixedString<32> queue;
  std::uint32_t min_players = 0;
  std::uint32_t max_players = 0;
};
ORRERY_COMPONENT(Match, singleton, replicated, field(queue), field(min_players),
                 field(max_players));

/// While any entity has this, the queue puts no further player in the match.
struct Locked {};
ORRERY_COMPONENT(Locked);

/// On any entity, it ends the world. Each player is then Leaving for a tick, and is told the
/// reason. The entity's other components go to the store, as the result.
struct Finish {
  FixedString<128> reason;
};
ORRERY_COMPONENT(Finish, field(reason));

/// On any entity, it asks for another world. The server replaces it with a WorldOpened.
struct OpenWorld {
  /// As `POST /api/worlds` takes it. Empty for the server's own.
  FixedString<64> scene;
  /// If some server has a world of this name, that is the one. With none, the world gets a new
  /// name, takes players only by Transfer, and ends once it has been empty for a while.
  FixedString<64> name{};
  /// The scene's parameters, as in "monsters=4 crates=0".
  FixedString<256> set{};
};
ORRERY_COMPONENT(OpenWorld, field(scene), field(name), field(set));

/// Exactly one of the two is empty.
struct WorldOpened {
  FixedString<64> name;
  FixedString<256> problem;
};
ORRERY_COMPONENT(WorldOpened, field(name), field(problem));

/// On a player, it sends it to that world, with its Linked group. Either the player is then Leaving
/// for a tick, and still has this, or the server replaces this with a TransferFailed.
struct Transfer {
  FixedString<64> world;
};
ORRERY_COMPONENT(Transfer, field(world));

struct TransferFailed {
  FixedString<256> reason;
};
ORRERY_COMPONENT(TransferFailed, field(reason));

/// A player that has come by a Transfer has this. It is Joining too, with all that it had there.
struct Arrived {
  FixedString<64> from;
};
ORRERY_COMPONENT(Arrived, field(from));

/// The server keeps this on each player that has an account.
struct ProfileStatus {
  /// The last tick that changed its profile, and the last whose changes the store has committed.
  std::uint64_t changed_tick = 0;
  std::uint64_t confirmed_tick = 0;

  [[nodiscard]] bool confirmed() const { return confirmed_tick >= changed_tick; }
};
ORRERY_COMPONENT(ProfileStatus, replicated_to_owner, field(changed_tick), field(confirmed_tick));

/// Gives a world the components above. `keep_profile` does it too.
void install(Module& module);

/// Each player has a T: the one that its account had last, in any world, or else the default. It is
/// saved as it changes. It may be a buffer, and may have no Entity or Cooldown in it.
template <Component T>
void keep_profile(Module& module) {
  static_assert(
      !component_type<T>.singleton && !component_type<T>.per_chunk && !component_type<T>.cleanup &&
          component_type<T>.size != 0,
      "a profile's component has fields, and is no singleton, chunk or cleanup component");
  static constexpr detail::ProfilePart part{&component_type<T>};
  module.use(install);
  module.components<T>();
  module.contents().attach(part);
}

}  // namespace matches
}  // namespace orrery
