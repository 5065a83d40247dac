// The game's components, and the application that the server and the tests run.
#pragma once

#include <orrery/server.hpp>

namespace game {

/// What a player joins with.
struct Name {
  orrery::FixedString<16> name = "guest";
};
ORRERY_COMPONENT(Name, replicated, field(name));

orrery::Application application();

}  // namespace game
