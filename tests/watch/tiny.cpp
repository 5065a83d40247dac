// A game in two versions. The second has a component, an input, a command and two fields more, each
// ahead of what the first has, so that all their numbers shift.
#include <stdexcept>

#include <orrery/ecs/resource.hpp>
#include <orrery/server.hpp>

namespace tiny {
namespace {

using namespace orrery;

#if TINY_VERSION == 1
struct Score {
  int points = 0;
};
ORRERY_COMPONENT(Score, replicated, field(points));

struct Earn {
  int points = 0;
};
ORRERY_STRUCT(Earn, field(points));
#else
struct Score {
  int bonus = 7;
  int points = 0;
};
ORRERY_COMPONENT(Score, replicated, field(bonus), field(points));

struct Earn {
  int times = 1;
  int points = 0;
};
ORRERY_STRUCT(Earn, field(times), field(points));

struct Armour {
  int plates = 3;
};
ORRERY_COMPONENT(Armour, replicated, field(plates));

struct Aim {
  float angle = 0;
};
ORRERY_COMPONENT(Aim, field(angle));

struct Arm {};
ORRERY_STRUCT(Arm);

Answer arm(const Arm& /*command*/, Sender player, World& world) {
  world.add(player, Armour{});
  return Answer::accept();
}
#endif

struct Guest {};
ORRERY_COMPONENT(Guest, replicated);

struct Walk {
  float x = 0;
  float z = 0;
};
ORRERY_COMPONENT(Walk, field(x), field(z));

struct Stats {
  int speed = 0;
  int health = 0;
  Entity rival;
};
ORRERY_COMPONENT(Stats, replicated, enableable, field(speed), field(health), field(rival));

struct Crown {};
ORRERY_COMPONENT(Crown, singleton);

struct Bomb {};
ORRERY_COMPONENT(Bomb);

struct Census {
  explicit Census(World& world) : count(static_cast<int>(Query<const Stats>(world).count())) {}
  int count;
};

struct Clerk {
  int counted = 0;
};
ORRERY_COMPONENT(Clerk, field(counted));

void report(Clerk& clerk, Cache<const Census> census) { clerk.counted = census->count; }

void greet(Entity player, With<Guest, Joining>, Commands commands) {
  commands.add<Position>(player);
  commands.add<Score>(player);
}

void walk(Position& position, const Walk& input, const Time& time) {
  position += Vec3{input.x, 0, input.z} * 20 * time.dt;
}

void explode(Entity /*bomb*/, With<Bomb>) { throw std::runtime_error("the bomb went off"); }

Answer earn(const Earn& command, Sender player, World& world) {
  Score score = world.get<Score>(player);
  score.points += command.points;
  world.set(player, score);
  return Answer::accept();
}

void install(Module& module) {
#if TINY_VERSION == 2
  module.components<Armour>();
  accept_input<Aim>(module);
  accept_command<arm>(module);
#endif
  module.components<Score, Stats, Crown>();
  accept_join<Guest>(module);
  accept_input<Walk>(module);
  accept_command<earn>(module);
  module.system<greet>("greet");
  module.system<walk>("walk");
  module.system<report>("report");
  module.system<explode>("explode");
}

}  // namespace
}  // namespace tiny

int main(int argc, char** argv) {
  constexpr std::string_view scene = TINY_VERSION == 1 ? R"(modules = ["tiny"]
entities.post.Stats.speed = 1)"
                                                       : R"(modules = ["tiny"]
entities.post.Stats.speed = 2)";
  return orrery::server_main(
      argc, argv,
      {.name = "tiny", .modules = {{"tiny", tiny::install}}, .scenes = {{"field", scene}}});
}
