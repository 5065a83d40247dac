// The world that the golden streams were recorded from. It has every kind of component and value,
// and a script, by tick, of every kind of change.
#include <array>
#include <limits>

#include <orrery/ecs/transform.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/events.hpp>
#include <orrery/server/player.hpp>
#include <orrery/server/server_main.hpp>

namespace zoo {

using namespace orrery;

enum class Mood : std::uint8_t { calm = 0, hungry = 1, wild = 7 };
ORRERY_ENUM(Mood, calm, hungry, wild);

struct Animal {
  FixedString<20> name;
  Mood mood = Mood::calm;
  bool tame = false;
  Entity rival{};
};
ORRERY_COMPONENT(Animal, replicated, field(name), field(mood), field(tame), field(rival));

struct Numbers {
  std::int8_t tiny = 0;
  std::int16_t small = 0;
  std::int32_t medium = 0;
  std::int64_t large = 0;
  std::uint64_t huge = 0;
  float single = 0;
  double twice = 0;
  double stepped = 0;
};
ORRERY_COMPONENT(Numbers, replicated, field(tiny), field(small), field(medium), field(large),
                 field(huge), field(single), field(twice), field(stepped, step(0.01)));

struct Pen {
  std::array<Vec3, 2> corners{};
};
ORRERY_COMPONENT(Pen, replicated, field(corners));

struct Striped {};
ORRERY_COMPONENT(Striped, replicated);

struct Herd {
  std::int32_t number = 0;
};
ORRERY_COMPONENT(Herd, replicated, shared, field(number));

struct Collar {
  float charge = 0;
};
ORRERY_COMPONENT(Collar, replicated, enableable, field(charge, step(0.5)));

struct Meal {
  float kilograms = 0;
  FixedString<11> food;
};
ORRERY_COMPONENT(Meal, replicated, buffer(2), enableable, field(kilograms, step(0.25)),
                 field(food));

struct Weather {
  std::int32_t degrees = 0;
};
ORRERY_COMPONENT(Weather, replicated, singleton, field(degrees));

struct Keeper {
  FixedString<12> name = "keeper";
};
ORRERY_COMPONENT(Keeper, replicated, field(name));

struct Wage {
  std::int64_t coins = 0;
};
ORRERY_COMPONENT(Wage, replicated_to_owner, field(coins));

struct Rota {
  std::uint32_t shift = 0;
};
ORRERY_COMPONENT(Rota, replicated_to_team, field(shift));

struct Pace : Vec3 {};
ORRERY_COMPONENT(Pace, field(x), field(y), field(z));

struct Adopt {
  FixedString<20> name;
};
ORRERY_STRUCT(Adopt, field(name));

struct Roar {
  Entity animal;
  Mood mood = Mood::calm;
  float loudness = 0;
  FixedString<10> word;
};
ORRERY_STRUCT(Roar, field(animal), field(mood), field(loudness), field(word));

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Entity named(World& world, std::string_view name) {
  Entity found;
  Query<Entity, const Animal>(world).each([&](Entity entity, const Animal& animal) {
    found = animal.name.view() == name ? entity : found;
  });
  return found;
}

Entity animal(World& world, const FixedString<20>& name, float x, float pace = 0) {
  return world.create(Animal{name}, Position{{x, 0.5F, 3}}, Pace{{pace, 0, 0}});
}

void open(World& world) {
  world.create(Weather{20});
  const Entity zebra = animal(world, "zebra", -20, 1.125F);
  world.add<Striped>(zebra);
  world.add(zebra, Herd{4});
  world.add(zebra, Rotation{{0, 0.6F, 0, 0.8F}});
  world.add(world.create(Animal{"oxpecker"}, Position{{0, 2, 0}}), Parent{zebra});
  const Entity lion = animal(world, "lion", 5);
  world.add(lion, Collar{9});
  world.add<Meal>(lion, std::array{Meal{4.25F, "beef"}, Meal{1, "crème fine"}});
  world.add(lion, Pen{{{{1, 0, 1}, {9.5F, 0, 0.1F}}}});
  world.add(animal(world, "sloth", 6), Collar{1});
  world.add(animal(world, "ant", 7), Numbers{1, 2, 3, 4, 5, 0.1F, 0.1, 1.23});
  world.add(animal(world, "owl", 8), Numbers{.single = static_cast<float>(infinity),
                                             .twice = -infinity,
                                             .stepped = std::numeric_limits<double>::quiet_NaN()});
  animal(world, "mayfly", 9);
  animal(world, "chameleon", 10);
  animal(world, "cheetah", 0, -3);
  animal(world, "tortoise", 203, 0.01F);
  animal(world, "hare", 404, 0.25F);
}

void change_values(World& world) {
  const Entity lion = named(world, "lion");
  world.set(lion, Animal{"lion", Mood::wild, true, named(world, "mayfly")});
  world.append(lion, Meal{0.5F, "🐟"});
  world.set_enabled<Collar>(lion, false);
  world.set(named(world, "zebra"), Rotation{{0.5F, -0.5F, 0.5F, -0.5F}});
  world.set(named(world, "ant"), Numbers{-128, -300, 70'000, INT64_MIN + 1, UINT64_MAX, -1.5e-20F,
                                         1e300, -98'765'432.1});
  world.set(world.holder<Weather>(), Weather{-3});
}

void change_structure(World& world) {
  const Entity sloth = named(world, "sloth");
  world.remove<Collar>(sloth);
  world.add<Meal>(sloth);
  world.set_enabled<Meal>(sloth, false);
  world.add<Striped>(named(world, "ant"));
  world.add(named(world, "chameleon"), Audience{2});
  world.destroy(named(world, "mayfly"));
}

void script(World& world) {
  // clang-format off
  switch (world.time().tick) {
    case 1: open(world); break;
    case 12: change_values(world); break;
    case 15: change_structure(world); break;
    case 18: animal(world, "phoenix", 9); break;
    default: break;
  }
  // clang-format on
}

void walk(Position& position, const Pace& pace) { position += pace; }

void roar(Entity entity, const Animal& animal, const Time& time, Events<Roar> roars) {
  if (animal.name == "lion" && time.tick % 14 == 0) {
    roars.to_all({entity, animal.mood, static_cast<float>(time.tick) / 8, "grr, ahém"});
  }
}

void hire(Entity player, Seat& seat, Owner& owner, With<Joining>, Commands commands) {
  seat.teams = owner.teams = 1;
  commands.add(player, Position{{2, 0, 2}});
  commands.add(player, Wage{});
  commands.add(player, Rota{3});
}

void pay(Wage& wage, const Time& time) {
  wage.coins = static_cast<std::int64_t>(time.tick / 10 * 100);
}

Answer adopt(const Adopt& command, World& world) {
  if (named(world, command.name.view())) {
    return Answer::reject("there is one already");
  }
  return Answer::accept(animal(world, command.name, -5));
}

void install(Module& module) {
  module.components<Numbers, Pen, Striped, Herd, Collar, Meal, Weather, Rota>();
  module.system<script>("script");
  module.system<walk>("walk");
  module.system<roar>("roar");
  module.system<hire>("hire");
  module.system<pay>("pay");
  accept_join<Keeper>(module);
  accept_command<adopt>(module);
}

}  // namespace
}  // namespace zoo

int main(int argc, char** argv) {
  return orrery::server_main(argc, argv,
                             {.name = "test-zoo-server",
                              .modules = {{"zoo", zoo::install}},
                              .scenes = {{"zoo", "modules = [\"zoo\"]\n"}}});
}
