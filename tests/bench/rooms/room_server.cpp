// The server of the rooms benchmark. A room is `swarm` with 100 movers, and each player steers
// itself with a stick. colyseus_rooms.cjs is the same game.
#include <orrery/server.hpp>

#include "swarm.hpp"

namespace {

using namespace orrery;

struct Guest {
  std::uint8_t seat = 0;
};
ORRERY_COMPONENT(Guest, field(seat));

struct Stick {
  float x = 0;
  float z = 0;
};
ORRERY_COMPONENT(Stick, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)));

void enter(Entity player, With<Guest> /*guest*/, With<Joining> /*joining*/, Commands commands) {
  commands.add<Position>(player);
}

void walk(Position& position, const Stick& stick, const Time& time) {
  position.x += stick.x * time.dt;
  position.z += stick.z * time.dt;
}

void install(Module& module) {
  module.use(swarm::install);
  accept_join<Guest>(module);
  accept_input<Stick>(module);
  module.system<enter>("enter");
  module.system<walk>("walk").after("move");
}

void toil(Position& position) {
  for (int count = 0; count < 100; ++count) {
    position.x = sin_cos(position.x).cos;
  }
}

void install_toil(Module& module) { module.system<toil>("toil"); }

/// It uses every thread that it gets, and each tick takes several periods.
constexpr std::string_view slow_scene = R"(modules = ["toil"]
prefabs.thing.Position = {}
spawners = [{ prefab = "thing", count = 200000, random_area = { x = 100, z = 100 } }]
)";

constexpr std::string_view scene = R"(modules = ["room"]
prefabs.mover = { Position = {}, Heading = {}, Wander = { side = 10 } }
spawners = [{ prefab = "mover", count = 100, random_area = { x = 10, z = 10 } }]
)";

}  // namespace

int main(int argc, char** argv) {
  return server_main(argc, argv,
                     {.name = "rooms",
                      .modules = {{"room", install}, {"toil", install_toil}},
                      .scenes = {{"room", scene}, {"slow", slow_scene}}});
}
