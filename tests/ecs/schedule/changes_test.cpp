#include <map>

#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using ChangeFilter = ScheduleFixture;

TEST_F(ChangeFilter, TheFirstRunSeesAllAndLaterOnesOnlyTheWrittenBlocks) {
  module.system<[](Velocity&, With<Marked>) {}>("write another");
  module.system<[](Count&, With<Team>) {}>("write some");
  module.system<[](Velocity& runs, const Count&, Written<Count>) { ++runs.x; }>("react");
  const std::vector<Entity> plain = world.create_many(1000, Count{}, Velocity{}, Marked{});
  const Entity busy = world.create(Count{}, Velocity{}, Team{});
  const auto runs = [&](Entity entity) { return world.get<Velocity>(entity).x; };
  schedule().tick();
  schedule().tick();
  world.set(plain[200], Count{});
  const Entity late = world.create(Count{}, Velocity{});
  schedule().tick();
  EXPECT_EQ(runs(busy), 3);
  EXPECT_EQ(runs(late), 1);
  for (const Entity entity : plain) {
    ASSERT_EQ(runs(entity), entity.index() / 128 == 1 ? 2 : 1);
  }
}

TEST_F(ChangeFilter, ASystemMissesNothingWhileItIsOffAndIgnoresItsOwnWrites) {
  module.system<[](Shield& shield, Enabled<const Shield>, Written<Shield>) { ++shield.strength; }>(
      "react");
  const Entity entity = world.create(Shield{0});
  schedule().tick();
  schedule().tick();
  EXPECT_EQ(world.get<Shield>(entity).strength, 1);
  schedule().set_enabled("react", false);
  world.set_enabled<Shield>(entity, false);
  schedule().tick();
  schedule().set_enabled("react", true);
  schedule().tick();
  EXPECT_EQ(world.get<Shield>(entity).strength, 2);
}

TEST_F(ChangeFilter, AWriteIsNotLostWhenItsRowFillsAHole) {
  const std::vector<Entity> entities = world.create_many(1000, Count{});
  const Query<const Count, Written<Count>> query(world);
  query.each([](const Count&) {});
  EXPECT_TRUE(query.empty());
  world.set(entities.back(), Count{1});
  world.destroy(entities.front());
  EXPECT_THAT(query.entities(), testing::Contains(entities.back()));
}

/// What the last run of `report` was told, in a buffer: 0 for added, 1 removed, 2 changed.
template <class T>
void report(Changes<T> changes, const Query<Buffer<Stop>>& logs) {
  logs.each([&](Buffer<Stop> log) {
    log.clear();
    for (int kind = 0; const auto& list : {changes.added, changes.removed, changes.changed}) {
      for (const Entity entity : list) {
        log.push_back({kind, entity});
      }
      ++kind;
    }
  });
}

class Reactive : public ScheduleFixture {
 protected:
  Reactive() { world.add<Stop>(log); }

  std::vector<Stop> tick() {
    schedule().tick();
    const Buffer<const Stop> heard = world.read_buffer<Stop>(log);
    return {heard.begin(), heard.end()};
  }

  using Heard = std::vector<Stop>;
  Entity log = world.create();
};

TEST_F(Reactive, ItHearsOfEachAdditionRemovalAndRealChangeOnce) {
  module.system<report<Shield>>("report");
  const Entity entity = world.create(Shield{1});
  world.create(Shield{}, Prefab{});
  world.set(entity, Shield{2});
  EXPECT_EQ(tick(), (Heard{{0, entity}}));
  world.set(entity, Shield{2});
  world.add<Count>(entity);
  EXPECT_EQ(tick(), Heard{});
  world.set(entity, Shield{3});
  world.set(entity, Shield{4});
  EXPECT_EQ(tick(), (Heard{{2, entity}}));
  world.set_enabled<Shield>(entity, false);
  EXPECT_EQ(tick(), (Heard{{2, entity}}));
  world.destroy(entity);
  const Entity heir = world.create(Shield{4});
  EXPECT_EQ(tick(), (Heard{{0, heir}, {1, entity}}));
}

TEST_F(Reactive, ABuffersElementsAndLengthCount) {
  module.system<report<Digit>>("report");
  const Entity entity = world.create();
  world.append(entity, Digit{0});
  tick();
  world.buffer<Digit>(entity)[0].value = 0;
  EXPECT_EQ(tick(), Heard{});
  world.append(entity, Digit{0});
  EXPECT_EQ(tick(), (Heard{{2, entity}}));
}

TEST_F(Reactive, ItIsExactUnderChurnAlsoWhenItRunsEveryThirdTick) {
  module.system<[](Entity self, Count& count, Random random, Commands commands) {
    count.value = random.chance(0.05F) ? static_cast<int>(random.below(2)) : count.value;
    if (random.chance(0.02F)) {
      commands.destroy(self);
      commands.create(count);
    } else if (random.chance(0.02F)) {
      commands.remove<Count>(self);
      commands.add<Marked>(self);
    }
  }>("churn");
  module.system<[](Entity self, With<Marked>, Without<Count>, Commands commands) {
    commands.add<Count>(self);
  }>("restore");
  module.system<report<Count>>("report").in("Presentation").every(3);
  world.create_many(600, Count{});
  std::map<Entity, int> before;
  for (int round = 0; round < 30; ++round) {
    tick();
    tick();
    const Heard heard = tick();
    std::map<Entity, int> now;
    Query<Entity, const Count>(world).each([&](Entity e, const Count& c) { now[e] = c.value; });
    Heard expected;
    for (const auto& [entity, value] : now) {
      if (!before.contains(entity) || before[entity] != value) {
        expected.push_back({before.contains(entity) ? 2 : 0, entity});
      }
    }
    for (const auto& [entity, value] : before) {
      if (!now.contains(entity)) {
        expected.push_back({1, entity});
      }
    }
    std::ranges::sort(expected, {}, [](const Stop& s) { return std::pair(s.number, s.guard); });
    ASSERT_EQ(heard, expected) << "round " << round;
    before = now;
  }
}

}  // namespace
}  // namespace orrery::test
