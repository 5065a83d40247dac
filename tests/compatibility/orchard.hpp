// A game that uses all that the server offers a simulation.
#pragma once

#include <orrery/server.hpp>

namespace orchard {

using namespace orrery;

enum class Fruit : std::uint8_t { apple, pear };
ORRERY_ENUM(Fruit, apple, pear);

struct Tree {
  Fruit fruit = Fruit::apple;
  float height = 1;
  std::array<std::int16_t, 2> rings{};
};
ORRERY_COMPONENT(Tree, replicated, field(fruit), field(height, step(0.01), minimum(0), maximum(99)),
                 field(rings));

struct Picker {
  FixedString<16> name;
};
ORRERY_COMPONENT(Picker, replicated, field(name));

struct Permit {
  int level = 0;
};
ORRERY_COMPONENT(Permit, replicated_to_team, field(level));

struct Basket {
  int fruits = 0;
};
ORRERY_COMPONENT(Basket, replicated_to_owner, field(fruits));

struct Stride {
  float x = 0;
};
ORRERY_COMPONENT(Stride, field(x));

struct Pick {
  Entity tree;
};
ORRERY_STRUCT(Pick, field(tree, any_entity));

struct Picked {
  Fruit fruit = Fruit::apple;
};
ORRERY_STRUCT(Picked, field(fruit));

struct Survey {
  FixedString<64> key;
};
ORRERY_STRUCT(Survey, field(key));

Application application();

}  // namespace orchard
