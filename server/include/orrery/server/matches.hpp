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

/// A replicated singleton that a world has from its first tick, if it was opened for a queue.
struct Match {
  FixedString<32> queue;          ///< The queue's name.
  std::uint32_t min_players = 0;  ///< How many players the queue needs to start a match.
  std::uint32_t max_players = 0;  ///< The most players that the queue puts in a match.
};
ORRERY_COMPONENT(Match, singleton, replicated, field(queue), field(min_players),
                 field(max_players));

/// A tag that closes a match: while any entity has it, the queue adds no player.
struct Locked {};
ORRERY_COMPONENT(Locked);

/// Add this component to any entity to end the world. Each player is then Leaving for a tick. The
/// entity's other components go to the store, as the match's result.
struct Finish {
  FixedString<128> reason;  ///< The explanation that each player's client is given.
};
ORRERY_COMPONENT(Finish, field(reason));

/// Add this component to any entity to ask for another world. The server replaces it with a
/// WorldOpened.
struct OpenWorld {
  /// The new world's scene, as `POST /api/worlds` takes it. Empty means the server's own scene.
  FixedString<64> scene;
  /// The world's name. If some server already has a world of this name, that world is the answer.
  /// If it is empty, the world gets a new name, takes players only by Transfer, and ends once it
  /// has been empty for a while.
  FixedString<64> name{};
  /// The scene's parameters, as in "monsters=4 crates=0".
  FixedString<256> set{};
};
ORRERY_COMPONENT(OpenWorld, field(scene), field(name), field(set));

/// The server's answer to an OpenWorld. Exactly one of its two fields is empty.
struct WorldOpened {
  FixedString<64> name;      ///< The world's name, for a Transfer.
  FixedString<256> problem;  ///< Why the world could not be opened.
};
ORRERY_COMPONENT(WorldOpened, field(name), field(problem));

/// Add this component to a player to send it to another world, with its Linked group. Either the
/// player is then Leaving for a tick, and still has this component, or the server replaces it with
/// a TransferFailed.
struct Transfer {
  FixedString<64> world;  ///< The name of the world to go to.
};
ORRERY_COMPONENT(Transfer, field(world));

/// The server's answer to a Transfer that could not be done. The player stays in this world.
struct TransferFailed {
  FixedString<256> reason;  ///< Why the player could not go.
};
ORRERY_COMPONENT(TransferFailed, field(reason));

/// A component on a player that has come by a Transfer. The player is Joining too, with the
/// components that it had in the other world.
struct Arrived {
  FixedString<64> from;  ///< The name of the world that the player came from.
};
ORRERY_COMPONENT(Arrived, field(from));

/// A component that says whether a player's profile is saved. The server keeps it on each player
/// that has an account, and replicates it to that player alone.
struct ProfileStatus {
  /// The last tick that changed the profile.
  std::uint64_t changed_tick = 0;
  /// The last tick whose changes the store has committed.
  std::uint64_t confirmed_tick = 0;

  /// Returns true if the store has committed every change so far. Wait for it before confirming a
  /// purchase.
  [[nodiscard]] bool confirmed() const { return confirmed_tick >= changed_tick; }
};
ORRERY_COMPONENT(ProfileStatus, replicated_to_owner, field(changed_tick), field(confirmed_tick));

/// Installs the components of this namespace. Pass it to Module::use, unless keep_profile() is
/// called, which does that.
void install(Module& module);

/// Makes T a part of each player's profile. A player gets the T that its account had last, in any
/// world, or else the default, and it is saved as it changes. T may be a buffer, and may have no
/// Entity or Cooldown in it.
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
