// Mistakes that compile, and lose data.
#include <gmock/gmock.h>

#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

// NOLINTBEGIN(modernize-avoid-c-arrays): users have them, and a braced list flattens them.
struct Latch {
  bool open = false;
  bool hidden = false;
  float width = 0;
};
ORRERY_STRUCT(Latch, field(open), field(width));

struct Gate {
  Latch latches[2];
};
ORRERY_COMPONENT(Gate, field(latches));

struct Trailing {
  Vec3 corners[2][2];
  FixedString<2> name;
  bool hidden = false;
};
ORRERY_COMPONENT(Trailing, field(corners), field(name));

struct Inherited : Latch {};
ORRERY_COMPONENT(Inherited, field(open), field(width));

struct Whole {
  bool flag = false;
  Vec3 corners[2][2];
  std::array<Entity, 3> others;
  FixedString<3> name;
  float many[600];
};
ORRERY_COMPONENT(Whole, field(flag), field(corners), field(others), field(name), field(many));
// NOLINTEND(modernize-avoid-c-arrays)

struct Padded {
  bool flag = false;
  std::array<Entity, 3> others;
  FixedString<3> name;
  Vec3 place;
};
ORRERY_COMPONENT(Padded, field(flag), field(others), field(name), field(place));

struct Mixin {};
struct Mixed : Mixin {
  bool flag = false;
  float number = 0;
};
ORRERY_COMPONENT(Mixed, field(flag), field(number));

struct FixedPoint {
  constexpr FixedPoint() = default;
  constexpr FixedPoint(auto whole) : raw(whole * 256) {}
  int raw = 0;
};
ORRERY_STRUCT(FixedPoint, field(raw));

struct Price {
  FixedPoint amount;
  bool paid = false;
};
ORRERY_COMPONENT(Price, field(amount), field(paid));
static_assert(!component_type<Price>.undeclared_member,
              "a member whose constructor takes anything compiles, and is not warned of");

struct Derived : Padded {};
ORRERY_COMPONENT(Derived, field(flag), field(others), field(name), field(place));

struct Copier {
  const Position& position;
  Velocity velocity;
};
ORRERY_ASPECT(Copier, position, velocity);

using Warnings = ScheduleFixture;

TEST_F(Warnings, AMemberThatHidesInPaddingIsFoundWhereverItIs) {
  module.components<Gate, Trailing, Inherited>();
  EXPECT_THAT(schedule().warnings(),
              ElementsAre(StartsWith("Gate.latches[] has more members than the 2 that it declares"),
                          StartsWith("Trailing has more"), StartsWith("Inherited has more")));
}

TEST_F(Warnings, PaddingAloneIsNoMistakeAndNorIsAReferenceOrATag) {
  module.components<Whole, Padded, Mixed, Derived>();
  module.system<[](const Count&, Position&, const Velocity*, Marked, Entity, Time) {}>("fine");
  EXPECT_THAT(schedule().warnings(), ElementsAre());
}

TEST_F(Warnings, AComponentTakenByValueIsNamedAlsoInAnAspect) {
  module.system<[](Count count) { ++count.value; }>("plain");
  module.system<[](const Copier&) {}>("bundled");
  EXPECT_THAT(schedule().warnings(),
              ElementsAre(StartsWith("system 'plain' takes Count by value"),
                          StartsWith("system 'bundled' takes Velocity by value")));
}

}  // namespace
}  // namespace orrery::test
