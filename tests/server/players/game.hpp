// A game that has one of everything that players and services can use. Its one scene is `game`.
#pragma once

#include <orrery/server/command.hpp>
#include <orrery/server/player.hpp>
#include <orrery/server/server_main.hpp>

namespace game {

using orrery::Entity;
using orrery::FixedString;

/// The join payload. One named "villain" is refused, and a "saboteur" makes a system throw.
struct Badge {
  FixedString<12> name = "nobody";
  std::uint8_t team = 0;
};
ORRERY_COMPONENT(Badge, replicated, field(name), field(team, maximum(3)));

/// From the token.
struct Rank {
  std::int32_t level = 0;
};
ORRERY_COMPONENT(Rank, replicated_to_owner, field(level));

/// The input. Each tick adds `x` to the player's Position.
struct Push {
  float x = 0;
};
ORRERY_COMPONENT(Push, field(x, minimum(-1), maximum(1)));

/// What the sender's Add commands have come to. The digest depends on their order.
struct Tally {
  std::uint64_t count = 0;
  std::uint64_t digest = 0;
};
ORRERY_COMPONENT(Tally, replicated, field(count), field(digest));

// Players' commands.

/// Services may send it too. An amount of 13 is rejected.
struct Add {
  std::uint32_t amount = 1;
};
ORRERY_STRUCT(Add, field(amount));

enum class Size : std::uint8_t { small = 0, large = 5 };
ORRERY_ENUM(Size, small, large);

/// Makes a unit that the player owns, and that only its team sees.
struct Spawn {
  float x = 0;
  Size size = Size::small;
  bool armed = false;
  FixedString<5> label;
};
ORRERY_STRUCT(Spawn, field(x, minimum(-1000), maximum(1000)), field(size), field(armed),
              field(label));

/// Moves a unit to x.
struct Order {
  Entity unit;
  float x = 0;
  Entity target;
};
ORRERY_STRUCT(Order, field(unit), field(x), field(target, any_entity));

enum class To : std::uint8_t { self, team, area, team_in_area, all, outbox };
ORRERY_ENUM(To, self, team, area, team_in_area, all, outbox);

/// Sends so many Heard events. The area is at x.
struct Shout {
  To to = To::all;
  float x = 0;
  Entity about;
  std::uint32_t times = 1;
};
ORRERY_STRUCT(Shout, field(to), field(x), field(about), field(times, maximum(1e6)));

struct Expel {
  Entity player;
};
ORRERY_STRUCT(Expel, field(player, any_entity));

/// A service's command. It moves the entity with this key, which it makes if there is none. The
/// length of its data goes to z.
struct Report {
  FixedString<64> key;
  float x = 0;
};
ORRERY_STRUCT(Report, field(key), field(x));

// Events.

struct Heard {
  Entity about;
  std::uint32_t number = 0;
};
ORRERY_STRUCT(Heard, field(about), field(number));

/// To all, when a player leaves. For one named "saver" it also goes to the outbox.
struct Gone {
  FixedString<12> name;
};
ORRERY_STRUCT(Gone, field(name));

constexpr std::uint64_t digest_after(std::uint64_t digest, std::uint32_t amount) {
  return (digest * 1'000'003) + amount;
}

orrery::Application application();

}  // namespace game
