// Players, as a world sees them. Each is an entity, with a Player, a Seat, an Owner that names
// itself, its join payload and its inputs. Give it a Position, and it is its own avatar.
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

/// The server keeps this.
struct Player {
  /// Who its token says that it is. It is empty for a player with no token.
  FixedString<64> account;
  /// False while the server waits for it to come back.
  bool connected = false;
  /// The sequence number of its last command that was accepted.
  std::uint64_t last_command = 0;
  /// The tick that its latest input was meant for, and the one that it was then seeing.
  std::uint64_t input_tick = 0;
  std::uint64_t seen_tick = 0;
};
ORRERY_COMPONENT(Player, field(account), field(connected), field(last_command), field(input_tick),
                 field(seen_tick));

/// A player has this in its first tick.
struct Joining {};
ORRERY_COMPONENT(Joining);

/// A player has this in its last tick. Then it is destroyed, with its Linked group.
struct Leaving {};
ORRERY_COMPONENT(Leaving);

/// Add it to send a player away, which is Leaving in the next tick. One that is still Joining is
/// refused, and never sees the world as a player.
struct Kick {
  FixedString<128> reason;
};
ORRERY_COMPONENT(Kick, field(reason));

/// Lets players in. Each brings a T, which becomes a component of its entity.
template <ValueComponent T>
void accept_join(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::join>(module);
}

/// Each player gets a T whose fields are filled from its token's claims of the same names. Unlike
/// the join payload, a player cannot choose them.
template <ValueComponent T>
void accept_claims(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::claims>(module);
}

/// Each player has a T, which the server sets to its input before each tick. Numbers are finite,
/// and within the fields' ranges.
template <ValueComponent T>
void accept_input(Module& module) {
  detail::accept_component<T, detail::Intake::Kind::input>(module);
}

}  // namespace orrery
