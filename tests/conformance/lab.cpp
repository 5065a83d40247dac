// The game of the conformance suite. It does only what it is told, so that a test knows exactly
// what a client should hear.
#include <orrery/ecs/transform.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/events.hpp>
#include <orrery/server/player.hpp>
#include <orrery/server/server_main.hpp>

namespace lab {

using namespace orrery;

enum class Colour : std::uint8_t { red = 0, green = 5, verdant = green };
ORRERY_ENUM(Colour, red, green, verdant);

struct Values {
  bool flag = false;
  std::int8_t tiny = 7;
  std::int64_t large = 0;
  std::uint64_t huge = 0;
  float single = 0;
  double twice = 0;
  Colour colour = Colour::red;
  Entity other{};
  FixedString<24> text;
};
#define LAB_FIELDS                                                                                 \
  field(flag), field(tiny), field(large), field(huge), field(single), field(twice), field(colour), \
      field(other), field(text)
ORRERY_COMPONENT(Values, replicated, LAB_FIELDS);
struct Keep : Values {};
ORRERY_STRUCT(Keep, LAB_FIELDS);
struct Kept : Values {};
ORRERY_STRUCT(Kept, LAB_FIELDS);

struct Guest {
  FixedString<24> name;
};
ORRERY_COMPONENT(Guest, replicated, field(name));

struct Steer {
  std::int32_t x = 0;
};
ORRERY_COMPONENT(Steer, field(x));

/// The sum of the player's inputs.
struct Walked {
  std::int64_t x = 0;
};
ORRERY_COMPONENT(Walked, replicated, field(x));

struct Total {
  std::int64_t sum = 0;
};
ORRERY_COMPONENT(Total, replicated, singleton, field(sum));

/// It changes in every tick, and so soon fills a link that is not read.
struct Noise {
  std::array<std::uint64_t, 64> bits{};
};
ORRERY_COMPONENT(Noise, replicated, field(bits));

struct Painted {};
ORRERY_COMPONENT(Painted, replicated);

struct Add {
  std::int64_t amount = 0;
};
ORRERY_STRUCT(Add, field(amount));

struct Refuse {
  FixedString<24> reason;
};
ORRERY_STRUCT(Refuse, field(reason));

struct Make {
  float x = 0;
  bool noisy = false;
};
ORRERY_STRUCT(Make, field(x), field(noisy));

struct Move {
  Entity thing;
  float x = 0;
};
ORRERY_STRUCT(Move, field(thing, any_entity), field(x));

struct Paint {
  Entity thing;
};
ORRERY_STRUCT(Paint, field(thing, any_entity));

struct Kill {
  Entity thing;
};
ORRERY_STRUCT(Kill, field(thing, any_entity));

namespace {

void greet(Entity player, With<Joining>, With<Guest>, Commands commands) {
  commands.add(player, Position{});
  commands.add(player, Walked{});
}

void walk(Walked& walked, const Steer& steer) { walked.x += steer.x; }

void hiss(Noise& noise, Random random) {
  for (std::uint64_t& bits : noise.bits) {
    bits = random.bits();
  }
}

void keep(const Keep& values, Sender player, World& world, Events<Kept> events) {
  world.add(player, Values(values));
  events.to_all(Kept{values});
}

Answer add(const Add& command, World& world) {
  const Entity holder = world.holder<Total>();
  world.set(holder, Total{world.get<Total>(holder).sum + command.amount});
  return Answer::accept(holder);
}

Answer refuse(const Refuse& command) { return Answer::reject(std::string(command.reason.view())); }

Answer make(const Make& command, World& world) {
  const Entity thing = world.create(Position{{command.x, 0, 1}}, Values{});
  if (command.noisy) {
    world.add(thing, Noise{});
  }
  return Answer::accept(thing);
}

void move(const Move& command, World& world) {
  world.set(command.thing, Position{{command.x, 0, 1}});
}

void paint(const Paint& command, World& world) { world.add<Painted>(command.thing); }

void kill(const Kill& command, World& world) { world.destroy(command.thing); }

void install(Module& module) {
  module.components<Values, Total, Painted>();
  module.system<greet>("greet");
  module.system<walk>("walk");
  module.system<hiss>("hiss");
  accept_join<Guest>(module);
  accept_input<Steer>(module);
  accept_command<keep>(module);
  accept_command<add>(module);
  accept_service_command<add>(module);
  accept_command<refuse>(module);
  accept_command<make>(module);
  accept_command<move>(module);
  accept_command<paint>(module);
  accept_command<kill>(module);
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) {
  return orrery::server_main(
      argc, argv,
      {.name = "test-lab-server",
       .modules = {{"lab", lab::install}},
       .scenes = {{"lab", "modules = [\"lab\"]\n[entities.total]\nTotal = {}\n"}}});
}
