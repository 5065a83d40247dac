// A small shooter, to copy from: see docs/netcode.md. movement.cpp has what clients predict, and
// rules.cpp what only the server decides. Neither has any networking code.
#pragma once

#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/module.hpp>

namespace skirmish {

// Physics' layers.
inline constexpr std::uint32_t level = 1;
inline constexpr std::uint32_t movers = 2;

/// What a player joins with.
struct Name {
  orrery::FixedString<16> name;
};
ORRERY_COMPONENT(Name, replicated, field(name));

/// A player's input.
struct Controls {
  /// Which way to run, along the world's axes.
  float x = 0;
  float z = 0;
  /// In radians. At 0 and 0 it looks along +z, and yaw turns that towards +x.
  float yaw = 0;
  float pitch = 0;
  bool jump = false;
  bool fire = false;
  bool grenade = false;

  [[nodiscard]] orrery::Vec3 aim() const {
    const orrery::SinCos round = orrery::sin_cos(yaw);
    const orrery::SinCos upwards = orrery::sin_cos(pitch);
    return {round.sin * upwards.cos, upwards.sin, round.cos * upwards.cos};
  }
};
ORRERY_COMPONENT(Controls, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)),
                 field(yaw, minimum(-7), maximum(7)), field(pitch, minimum(-1.6), maximum(1.6)),
                 field(jump), field(fire), field(grenade));

inline orrery::Vec3 eye_of(const orrery::Vec3& position) { return position + (orrery::up * 0.6F); }

struct Weapons {
  orrery::Cooldown rifle;
  orrery::Cooldown grenade;
  /// The rifle was fired in this tick.
  bool fired = false;
};
ORRERY_COMPONENT(Weapons, field(rifle), field(grenade), field(fired));

struct Grenade {
  static constexpr float radius = 0.15F;
  static constexpr float blast_radius = 5;

  orrery::Vec3 velocity{};
  orrery::Cooldown fuse{};
};
ORRERY_COMPONENT(Grenade, replicated, field(velocity), field(fuse));

struct Health {
  int points = 0;
  int full = 100;
  /// Who last hurt it.
  orrery::Entity attacker{};
};
ORRERY_COMPONENT(Health, replicated, field(points), field(full, minimum(1)), field(attacker));

/// It waits to be put back into the yard. Everybody begins so.
struct Dead {
  orrery::Cooldown wait{};
};
ORRERY_COMPONENT(Dead, replicated, field(wait));

struct Score {
  int kills = 0;
  int deaths = 0;
};
ORRERY_COMPONENT(Score, replicated, field(kills), field(deaths));

/// An account's profile, which it has in every world.
struct Career {
  std::uint32_t wins = 0;
};
ORRERY_COMPONENT(Career, replicated, field(wins));

struct Monster {
  orrery::Cooldown bite;
};
ORRERY_COMPONENT(Monster, field(bite));

/// It ends when a player has `kills_to_win`, or else after `seconds`.
struct Round {
  int kills_to_win = 15;
  float seconds = 180;
  std::uint32_t number = 0;
  orrery::Cooldown clock{};
};
ORRERY_COMPONENT(Round, singleton, replicated, field(kills_to_win, minimum(1)),
                 field(seconds, minimum(1), maximum(86400)), field(number), field(clock));

/// A match's result. There is no account if a guest has won, or nobody.
struct Victory {
  orrery::FixedString<64> account;
  int kills = 0;
};
ORRERY_COMPONENT(Victory, field(account), field(kills));

// Events. The first two are predicted, so the player who caused them has them at once.
struct Shot {
  orrery::Entity player;
  orrery::Vec3 from;
  orrery::Vec3 direction;
};
ORRERY_STRUCT(Shot, field(player), field(from), field(direction));

struct Blast {
  orrery::Entity grenade;
  orrery::Vec3 at;
};
ORRERY_STRUCT(Blast, field(grenade), field(at));

/// For the player whose weapon did it.
struct Wounded {
  orrery::Entity victim;
  int damage = 0;
};
ORRERY_STRUCT(Wounded, field(victim), field(damage));

/// There is no winner if nobody has a kill.
struct RoundOver {
  std::uint32_t number = 0;
  orrery::Entity winner{};
};
ORRERY_STRUCT(RoundOver, field(number), field(winner));

void install_movement(orrery::Module& module);
void install(orrery::Module& module);

}  // namespace skirmish
