// The game's data: what players send, what the world holds, and what players are told.
#pragma once

#include <orrery/server.hpp>

namespace shooter {

using namespace orrery;

enum class Side : std::uint8_t { red, blue };
ORRERY_ENUM(Side, red, blue);

/// What a player joins with.
struct Soldier {
  FixedString<16> name;
  Side side = Side::red;
};
ORRERY_COMPONENT(Soldier, replicated, field(name), field(side));

/// A player's input: two sticks. The gun fires while the second is pushed.
struct Sticks {
  float x = 0;
  float z = 0;
  float aim_x = 0;
  float aim_z = 0;
};
ORRERY_COMPONENT(Sticks, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)),
                 field(aim_x, minimum(-1), maximum(1)), field(aim_z, minimum(-1), maximum(1)));

struct Health {
  int points = 0;
};
ORRERY_COMPONENT(Health, replicated_to_team, field(points));

struct Gun {
  float reload = 0;
};
ORRERY_COMPONENT(Gun, field(reload));

struct Bullet {
  Vec3 velocity;
  float seconds = 1;
};
ORRERY_COMPONENT(Bullet, field(velocity), field(seconds));

struct Rules {
  float sight = 12;
  /// How far each base is from the middle.
  float base = 20;
  Entity bullet;
};
ORRERY_COMPONENT(Rules, singleton, field(sight), field(base), field(bullet));

struct Score {
  int red = 0;
  int blue = 0;
};
ORRERY_COMPONENT(Score, singleton, replicated, field(red), field(blue));

/// An event.
struct Hit {
  Entity shooter;
  Entity victim;
  bool fatal = false;
};
ORRERY_STRUCT(Hit, field(shooter), field(victim), field(fatal));

/// A command.
struct Bandage {};
ORRERY_STRUCT(Bandage);

Application application();

}  // namespace shooter
