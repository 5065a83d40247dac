// Players, as a world sees them. Each is an entity with a Player, a Seat, an Owner that names
// itself, its join payload and its inputs. Give that entity a Position, and it is also the player's
// avatar.
//
//   void arrive(Entity player, const Name& name, With<Joining>, Commands commands) { ... }
//   void walk(Position& position, const Steer& steer, const Time& time) { ... }
//
//   accept_join<Name>(module);
//   accept_input<Steer>(module);
#pragma once

#include <cstdint>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/seat.hpp>

namespace orrery {

/// The component that the server keeps on each player's entity.
struct Player {
  /// The account that the player's token names. It is empty for a player with no token.
  FixedString<64> account;
  /// False while the server waits for the player to reconnect.
  bool connected = false;
  /// The sequence number of the player's last command that was accepted.
  std::uint64_t last_command = 0;
  /// The tick that the player's latest input was meant for.
  std::uint64_t input_tick = 0;
  /// The tick that the player was seeing when it sent that input.
  std::uint64_t seen_tick = 0;
};
ORRERY_COMPONENT(Player, field(account), field(connected), field(last_command), field(input_tick),
                 field(seen_tick));

/// A tag that a player has in its first tick.
struct Joining {};
ORRERY_COMPONENT(Joining);

/// A tag that a player has in its last tick. The player is then destroyed, with its Linked group.
struct Leaving {};
ORRERY_COMPONENT(Leaving);

/// Add this component to a player to send it away: it is Leaving in the next tick. A player that is
/// still Joining is refused, and never sees the world as a player.
struct Kick {
  FixedString<128> reason;  ///< The explanation that the player's client is given.
};
ORRERY_COMPONENT(Kick, field(reason));

/// Lets players join the world. Each sends a T, its join payload, which becomes a component of its
/// entity.
template <ValueComponent T>
void accept_join(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::join>(module);
}

/// Gives each player a T whose fields are filled from its token's claims of the same names. Unlike
/// the join payload, a player cannot choose them.
template <ValueComponent T>
void accept_claims(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::claims>(module);
}

/// Gives each player a T, which the server sets to that player's input before each tick. Its
/// numbers are finite, and within the fields' ranges.
template <ValueComponent T>
void accept_input(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::input>(module);
}

}  // namespace orrery
