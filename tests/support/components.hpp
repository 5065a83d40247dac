// One component of each sort, for tests.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::test {

struct Count {
  int value = 0;
};
ORRERY_COMPONENT(Count, replicated, field(value));

struct Velocity : Vec3 {};
ORRERY_COMPONENT(Velocity, field(x), field(y), field(z));

struct Marked {};
ORRERY_COMPONENT(Marked, replicated);

struct Team {
  int number = 0;
};
ORRERY_COMPONENT(Team, shared, replicated, field(number));

struct Link {
  Entity other;
};
ORRERY_COMPONENT(Link, replicated, field(other));

}  // namespace orrery::test
