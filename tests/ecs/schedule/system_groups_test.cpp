#include <cmath>

#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;

template <int Value>
void mark(Buffer<Digit> log) {
  log.push_back({Value});
}

template <int Value>
void hook(World& world) {
  world.append(Entity(0, 1), Digit{Value});
}

class SystemGroups : public ScheduleFixture {
 protected:
  SystemGroups() { world.add<Digit>(log); }

  std::vector<int> take_log() {
    std::vector<int> logged = digits_of(world.read_buffer<Digit>(log));
    world.add<Digit>(log);
    return logged;
  }
  std::vector<int> tick() {
    schedule().tick();
    return take_log();
  }
  std::string refusal(void (*install)(Module&)) {
    return message_of<Error>([&] {
      Module other;
      install(other);
      const Schedule refused(world, pool, other);
    });
  }

  Entity log = world.create();
};

TEST_F(SystemGroups, GroupsNestAndAreOrderedAsTheirMembersAre) {
  module.system<mark<7>>("last").last();
  module.system<mark<6>>("plain");
  module.group("physics").before("plain");
  module.system<mark<5>>("solve").in("physics").after("broad");
  module.group("broad").in("physics");
  module.system<mark<4>>("pairs").in("broad");
  module.system<mark<3>>("boxes").in("broad").first();
  module.system<mark<8>>("draw").in("Presentation").first();
  module.system<mark<2>>("first").first();
  module.system<mark<1>>("read").in("Initialization").last();
  EXPECT_THAT(tick(), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_F(SystemGroups, AGroupMayRunEveryNthTickWithALongerDt) {
  module.group("slow").every(2);
  module.group("slower").in("slow").every(3);
  module.system<mark<2>>("a").in("slow");
  module
      .system<[](Buffer<Digit> own, const Time& time) {
        own.push_back({static_cast<int>(std::lround(time.dt * 600))});
      }>("b")
      .in("slower");
  for (int count = 0; count < 6; ++count) {
    schedule().tick();
  }
  EXPECT_THAT(take_log(), ElementsAre(2, 2, 60, 2));
}

TEST_F(SystemGroups, AConstraintThatCanHaveNoEffectIsAnErrorThatNamesBoth) {
  EXPECT_EQ(refusal([](Module& m) {
              m.system<mark<1>>("a").in("Presentation");
              m.system<mark<2>>("b").before("a");
            }),
            "system 'b' is ordered against 'a', which can have no effect: one is in 'Simulation' "
            "and the other in 'Presentation'");
  EXPECT_THAT(refusal([](Module& m) {
                m.system<mark<1>>("a").first().after("b");
                m.system<mark<2>>("b");
              }),
              testing::StartsWith("system 'a' is ordered against 'b', which can have no effect"));
  EXPECT_THAT(refusal([](Module& m) { m.system<mark<1>>("a").after("Initialization"); }),
              testing::HasSubstr("can have no effect"));
}

TEST_F(SystemGroups, AnUnknownGroupOrACycleOfGroupsIsAnError) {
  EXPECT_EQ(refusal([](Module& m) { m.system<mark<1>>("a").in("nowhere"); }),
            "system 'a' is in 'nowhere', but no group has that name");
  EXPECT_THAT(refusal([](Module& m) {
                m.group("a").in("b");
                m.group("b").in("a");
              }),
              testing::StartsWith("the groups have a cycle"));
  EXPECT_THAT(refusal([](Module& m) { m.group("a").every(0); }), testing::HasSubstr("every 0"));
}

TEST_F(SystemGroups, HooksFollowASystemsLifeAndItsRequirement) {
  module.system<[](Buffer<Digit> own, Require<With<Shield>>) { own.push_back({0}); }>("s")
      .on_create(hook<1>)
      .on_start(hook<2>)
      .on_stop(hook<3>)
      .on_destroy(hook<4>);
  EXPECT_THAT(tick(), ElementsAre(1));
  const Entity needed = world.create(Shield{});
  EXPECT_THAT(tick(), ElementsAre(2, 0));
  EXPECT_THAT(tick(), ElementsAre(0));
  world.set_enabled<Shield>(needed, false);
  EXPECT_THAT(tick(), ElementsAre(3));
  world.set_enabled<Shield>(needed, true);
  EXPECT_THAT(tick(), ElementsAre(2, 0));
  schedule().set_enabled("s", false);
  EXPECT_THAT(tick(), ElementsAre(3));
  schedule().set_enabled("s", true);
  schedule().replace(schedule().module());
  EXPECT_THAT(tick(), ElementsAre(2, 0));
  schedule().replace(Module{});
  EXPECT_THAT(take_log(), ElementsAre(3, 4));
}

TEST_F(SystemGroups, SystemsAreAddedRemovedSwitchedAndReorderedBetweenTicks) {
  module.group("extra").enabled(false);
  module.system<mark<9>>("off").in("extra");
  module.system<mark<1>>("one");
  module.system<mark<2>>("two").after("one");
  EXPECT_THAT(tick(), ElementsAre(1, 2));
  schedule().set_enabled("extra", true);
  EXPECT_THAT(tick(), ElementsAre(9, 1, 2));

  Module changed = schedule().module();
  changed.find("two").unordered().before("one");
  changed.system<mark<3>>("three").first();
  schedule().replace(changed);
  EXPECT_THAT(tick(), ElementsAre(3, 9, 2, 1));
  EXPECT_THROWS(changed.remove("extra"), "while it has 'off'");
  changed.remove("one");
  schedule().replace(changed);
  EXPECT_THAT(tick(), ElementsAre(3, 9, 2));

  changed.system<mark<4>>("bad").after("missing");
  EXPECT_THROWS(schedule().replace(changed), "no system has that name");
  EXPECT_THROWS(schedule().set_enabled("one", true), "no system or group is named 'one'");
  EXPECT_THAT(tick(), ElementsAre(3, 9, 2));
}

TEST_F(SystemGroups, EachSystemIsCountedAndTimed) {
  module.system<mark<1>>("runs").in("Initialization");
  module.system<mark<2>>("off").enabled(false);
  tick();
  tick();
  const std::vector<SystemReport> reports = schedule().systems();
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(std::tuple(reports[0].name, reports[0].group, reports[0].enabled, reports[0].runs),
            std::tuple("runs", "Initialization", true, 2U));
  EXPECT_GT(reports[0].last_run.count(), 0);
  EXPECT_EQ(std::tuple(reports[1].enabled, reports[1].runs, reports[1].last_run.count()),
            std::tuple(false, 0U, 0));
}

using Conditions = ScheduleFixture;

TEST_F(Conditions, AGroupRunsOnlyInTheTicksForWhichItsConditionHeldAsItsPhaseBegan) {
  static const auto count_of = [](const World& own) { return own.get<Count>(Entity(0, 1)).value; };
  module.group("sometimes").when([](const World& own) { return count_of(own) % 3 == 0; });
  module.system<[](Count& count) { ++count.value; }>("count").first();
  module.system<[](Position& place) { ++place.x; }>("often").in("sometimes");
  module.system<[](Position& place) { ++place.y; }>("seldom")
      .in("sometimes")
      .when([](const World& own) { return count_of(own) == 3; });
  const Entity entity = world.create(Count{}, Position{});
  while (world.time().tick < 7) {
    schedule().tick();
  }
  EXPECT_EQ(world.get<Position>(entity), (Position{{3, 1, 0}}));
}

}  // namespace
}  // namespace orrery::test
