// A game for the tests of generated code, which is made from its second edition. That has every
// kind of field, and names that trouble some language. The first edition lacks most of it, has
// other things instead, and numbers its enum differently.
#include <array>
#include <limits>

#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

namespace museum {
namespace {

using namespace orrery;

struct Edition {
  int number = 0;
};
ORRERY_COMPONENT(Edition, singleton, replicated, field(number));

struct Go {
  FixedString<64> world;
};
ORRERY_STRUCT(Go, field(world));

struct Report {
  int visitors = 0;
};
ORRERY_STRUCT(Report, field(visitors));

namespace first {

enum class Mood : std::uint8_t { sleepy, wild, calm, hungry };
ORRERY_ENUM(Mood, sleepy, wild, calm, hungry);

struct Guest {
  FixedString<16> name = "guest";
};
ORRERY_COMPONENT(Guest, replicated, field(name));

struct Steer {
  float x = 0;
};
ORRERY_COMPONENT(Steer, replicated, field(x));

struct Kinds {
  int extra = 4;
  Mood mood = Mood::calm;
  /// The second edition has no name for this default.
  Mood other_mood = Mood::sleepy;
  FixedString<12> text{};
  std::int32_t tiny = 0;
};
ORRERY_COMPONENT(Kinds, replicated, field(extra), field(mood), field(other_mood), field(text),
                 field(tiny));

struct Antique {
  int age = 0;
};
ORRERY_COMPONENT(Antique, replicated, field(age));

}  // namespace first

namespace second {

enum class Mood : std::uint8_t { calm = 0, hungry = 1, wild = 7 };
ORRERY_ENUM(Mood, calm, hungry, wild);

struct Guest {
  int hat = 1;
  FixedString<16> name = "guest";
};
ORRERY_COMPONENT(Guest, replicated, field(hat), field(name));

struct Steer {
  float z = 0;
  float x = 0;
};
ORRERY_COMPONENT(Steer, replicated, field(z), field(x));

struct Aim {
  float angle = 0;
};
ORRERY_COMPONENT(Aim, field(angle));

struct Range {
  std::int16_t low = 1;
  std::int16_t high = 9;
  Mood mood = Mood::hungry;
};
ORRERY_STRUCT(Range, field(low), field(high), field(mood));

struct Kinds {
  bool flag = false;
  std::int8_t tiny = 0;
  std::uint32_t count = 3;
  std::int64_t large = 0;
  std::uint64_t huge = 0;
  float single = 0.1F;
  double twice = 0;
  FixedString<20> text = "none";
  Entity who{};
  Mood mood = Mood::calm;
  Mood other_mood = Mood::hungry;
  std::array<Vec3, 2> points{};
  std::array<std::array<std::uint8_t, 2>, 2> grid{{{1, 2}, {3, 4}}};
  std::array<Range, 2> ranges{{{}, {.low = 5}}};
};
ORRERY_COMPONENT(Kinds, replicated, field(flag), field(tiny), field(count), field(large),
                 field(huge), field(single), field(twice), field(text), field(who), field(mood),
                 field(other_mood), field(points), field(grid), field(ranges));

struct Meal {
  float kilograms = 0;
  FixedString<11> food{};
  Mood mood = Mood::calm;
};
ORRERY_COMPONENT(Meal, replicated_to_owner, buffer(2), enableable, field(kilograms, step(0.25)),
                 field(food), field(mood));

struct Clearance {
  int secret_rank = 0;
};
ORRERY_COMPONENT(Clearance, field(secret_rank));

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,performance-enum-size)
// NOLINTBEGIN(readability-enum-initial-value)
enum class Word : std::int64_t { None = INT64_MIN, name = 1, value, far, a_b, aB, again = 1 };
ORRERY_ENUM(Word, None, name, value, far, a_b, aB, again);

enum class Side : bool { left, right };
ORRERY_ENUM(Side, left, right);

enum class Mask : std::uint64_t { all = UINT64_MAX };
ORRERY_ENUM(Mask, all);

struct Awkward {
  int from = 1;
  int from_ = 2;
  int max_hp = 3;
  int maxHp = 4;
  int awkward = 5;
  int Default = 6;
  int to_string = 7;
  int list = 8;
  int typed = 9;
  int near = 10;
  int _class = 11;
  int __proto__ = 12;
  int constructor = 13;
  int größe = 14;
  int a·b = 15;
  int _2d = 16;
  int Vec3 = 17;
  int layout = 18;
  int value = 19;
  int awkward_word = 20;
  orrery::Vec3 size{1, 2, 3};
  Quat turn{};
  std::array<Entity, 2> friends{};
  std::array<FixedString<4>, 2> labels{"a", "b"};
  Word word = Word::None;
  Side side = Side::right;
  Mask mask = Mask{5};
  Mask full_mask = Mask::all;
  std::int64_t least = INT64_MIN;
  std::uint64_t most = UINT64_MAX;
  float unknown = std::numeric_limits<float>::quiet_NaN();
  double bottom = -std::numeric_limits<double>::infinity();
  double vast = 1e300;
  FixedString<40> quote = "\"\"\" */ \\ ?\?/\n'é\u2028🐟{}";
};
ORRERY_COMPONENT(Awkward, replicated, field(from), field(from_), field(max_hp), field(maxHp),
                 field(awkward), field(Default), field(to_string), field(list), field(typed),
                 field(near), field(_class), field(__proto__), field(constructor), field(größe),
                 field(a·b), field(_2d), field(Vec3), field(layout), field(value),
                 field(awkward_word), field(size), field(turn), field(friends), field(labels),
                 field(word), field(side), field(mask), field(full_mask), field(least), field(most),
                 field(unknown), field(bottom), field(vast), field(quote));

/// A declaration may name a member's members, and so put a dot in a field's own name.
struct Dotted {
  Vec3 at{1, 2, 3};
};
ORRERY_COMPONENT(Dotted, replicated, field(at.x), field(at.y), field(at.z));

template <char Letter>
struct Box {};
ORRERY_COMPONENT(Box<'"'>, replicated);
ORRERY_COMPONENT(Box<'\\'>, replicated);

struct None {};
ORRERY_COMPONENT(None, replicated);

struct my_tag {};
ORRERY_COMPONENT(my_tag, replicated);

struct MyTag {};
ORRERY_COMPONENT(MyTag, replicated);
// NOLINTEND(readability-enum-initial-value)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,performance-enum-size)

namespace orders {
/// It has the name of a component.
struct Guest {
  int bows = 0;
};
ORRERY_STRUCT(Guest, field(bows));
}  // namespace orders

Answer bow(const orders::Guest& order) {
  return order.bows == 2 ? Answer::accept() : Answer::reject("bow twice");
}

void furnish(const Awkward& awkward, Sender sender, World& world) { world.set(sender, awkward); }

/// Gives each guest that lacks them what the tests read.
void welcome(World& world) {
  for (const Entity guest : Query<With<Guest>, Without<Awkward>>(world).entities()) {
    world.add(guest, Awkward{.from = -1, .maxHp = -4, .größe = -14});
    world.add<Box<'"'>>(guest);
    world.add<Meal>(guest, std::array{Meal{4.25F, "beef", Mood::wild}, Meal{1, "crème", Mood{3}}});
    world.set_enabled<Meal>(guest, false);
  }
}

}  // namespace second

struct Huge {
  std::array<int, 257> numbers{};
};
ORRERY_COMPONENT(Huge, replicated, field(numbers));

template <int Number>
void stamp(Edition& edition) {
  edition.number = Number;
}

/// The command comes back as a component and as an event.
template <class Kinds>
void echo(const Kinds& kinds, Sender sender, World& world, Events<Kinds> events) {
  world.has<Kinds>(sender) ? world.set(sender, kinds) : world.add(sender, kinds);
  events.to(sender, kinds);
}

void go(const Go& wish, Sender sender, World& world) {
  world.add(sender, matches::Transfer{wish.world});
}

Answer report(const Report& count) {
  return count.visitors == 12 ? Answer::accept() : Answer::reject("count again");
}

template <int Number, class Guest, class Steer, class Kinds>
void install_edition(Module& module) {
  module.use(matches::install);
  module.components<Edition, Kinds>();
  module.system<stamp<Number>>("stamp");
  accept_join<Guest>(module);
  accept_input<Steer>(module);
  accept_command<echo<Kinds>>(module);
  accept_command<go>(module);
  accept_service_command<report>(module);
}

void install_first(Module& module) {
  install_edition<1, first::Guest, first::Steer, first::Kinds>(module);
  module.components<first::Antique>();
}

void install_second(Module& module) {
  using namespace second;
  install_edition<2, Guest, Steer, Kinds>(module);
  module.components<Meal, Awkward, Dotted, Box<'"'>, Box<'\\'>, None, my_tag, MyTag>();
  module.system<welcome>("welcome");
  accept_claims<Clearance>(module);
  accept_input<Aim>(module);
  accept_command<bow>(module);
  accept_command<furnish>(module);
}

void install_huge(Module& module) { module.components<Huge>(); }

}  // namespace
}  // namespace museum

int main(int argc, char** argv) {
  return orrery::server_main(
      argc, argv,
      {.name = "museum-server",
       .modules = {{"first", museum::install_first},
                   {"second", museum::install_second},
                   {"huge", museum::install_huge}},
       .scenes = {{"first", "modules = ['first']\nentities.hall.Edition = {}"},
                  {"second", "modules = ['second']\nentities.hall.Edition = {}"},
                  {"huge", "modules = ['huge']"}}});
}
