#include <cstdlib>

#include "server/players/game.hpp"

// With another TEST_GAME_VERSION it passes for an upgrade of itself.
int main(int argc, char** argv) {
  orrery::Application application = game::application();
  if (const char* version = std::getenv("TEST_GAME_VERSION")) {
    application.version = version;
  }
  return orrery::server_main(argc, argv, application);
}
