// The game's components, and the application that the server and the tests run.
#pragma once

#include <orrery/server.hpp>

namespace game {

/// What a player joins with.
struct Name {
  orrery::FixedString<16> name = "guest";
};
ORRERY_COMPONENT(Name, replicated, field(name));

struct Race {
  float finish_x = 0;
  bool over = false;
};
ORRERY_COMPONENT(Race, singleton, field(finish_x), field(over));

/// The result of a match.
struct Winner {
  orrery::FixedString<16> name;
  float seconds = 0;
};
ORRERY_COMPONENT(Winner, field(name), field(seconds));

void install_race(orrery::Module& module);
orrery::Application application();

}  // namespace game
