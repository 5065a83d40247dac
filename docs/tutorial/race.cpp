// Who wins a match. Only the server runs this.
#include <string>

#include <orrery/server/matches.hpp>

#include "game.hpp"

namespace game {
namespace {

using namespace orrery;

// Only a queue's worlds have the singleton `Match`, so this system is skipped in any other.
void referee(const Name& runner, const Position& position, Race& race,
             const matches::Match& /*match*/, const Time& time, Commands commands) {
  if (race.over || position.x < race.finish_x) {
    return;
  }
  race.over = true;
  const std::string reason = std::string(runner.name.view()) + " won";
  commands.create(matches::Finish{reason.c_str()},
                  Winner{runner.name, static_cast<float>(time.tick) * time.dt});
}

}  // namespace

void install_race(Module& module) {
  module.use(matches::install);
  module.components<Winner>();  // no system has it as a parameter, so it is listed here
  module.system<referee>("referee").after("physics");
}

}  // namespace game
