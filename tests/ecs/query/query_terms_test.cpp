#include <algorithm>
#include <set>

#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Tally {
  Count& count;
  const Shield* shield;

  void add(int amount) const { count.value += shield != nullptr ? 0 : amount; }
};
ORRERY_ASPECT(Tally, count, shield);

struct Fighter {
  Entity self;
  Tally tally;
  Without<Stunned> able;
};
ORRERY_ASPECT(Fighter, self, tally, able);

/// Every mix of present, missing and switched off, in runs of many lengths.
class QueryTerms : public ScheduleFixture {
 protected:
  QueryTerms() {
    Random random(5);
    for (int index = 0; index < 3000; ++index) {
      const Entity entity = all.emplace_back(world.create());
      const float off = index < 1500 ? 0.5F : 0.01F;
      if (random.chance(0.8F)) {
        world.add<Count>(entity);
      }
      if (random.chance(0.3F)) {
        world.add<Marked>(entity);
      }
      if (random.chance(0.7F)) {
        world.add<Shield>(entity);
        world.set_enabled<Shield>(entity, !random.chance(off));
      }
      if (random.chance(0.5F)) {
        world.add<Stunned>(entity);
        world.set_enabled<Stunned>(entity, random.chance(off));
      }
    }
  }

  template <class... Terms>
  void expect_matches(auto rule) {
    std::vector<Entity> expected;
    std::ranges::copy_if(all, std::back_inserter(expected), rule);
    ASSERT_THAT(expected.size(), testing::AllOf(testing::Gt(0U), testing::Lt(all.size())));
    std::vector<Entity> by_entity;
    std::vector<Entity> by_span;
    Query<Entity, Terms...>(world).each([&](Entity entity) { by_entity.push_back(entity); });
    Query<std::span<const Entity>, Terms...>(world).each(
        [&](std::span<const Entity> run) { std::ranges::copy(run, std::back_inserter(by_span)); });
    EXPECT_EQ(by_span, by_entity);
    std::ranges::sort(by_entity);
    EXPECT_EQ(by_entity, expected);
    EXPECT_EQ(Query<Terms...>(world).entities(), expected);
    EXPECT_EQ(Query<Terms...>(world).count(), expected.size());
  }

  std::vector<Entity> all;
};

TEST_F(QueryTerms, AllMeansPresentAndSwitchedOn) {
  expect_matches<With<Count, Shield>>(
      [&](Entity e) { return world.has<Count>(e) && world.enabled<Shield>(e); });
}

TEST_F(QueryTerms, NoneMatchesAMissingOrADisabledComponent) {
  expect_matches<Without<Shield, Marked>>(
      [&](Entity e) { return !world.enabled<Shield>(e) && !world.has<Marked>(e); });
}

TEST_F(QueryTerms, AnyMixesEnableableAndOrdinaryComponents) {
  expect_matches<WithAny<Stunned, Marked, Team>>(
      [&](Entity e) { return world.enabled<Stunned>(e) || world.has<Marked>(e); });
}

TEST_F(QueryTerms, DisabledAndPresentGoByTheSwitchOrIgnoreIt) {
  expect_matches<WithDisabled<Shield>, WithPresent<Stunned>>([&](Entity e) {
    return world.has<Shield>(e) && !world.enabled<Shield>(e) && world.has<Stunned>(e);
  });
  EXPECT_EQ((Query<const Shield, Enabled<const Shield>>(world).count()),
            Query<WithPresent<Shield>>(world).count());
  EXPECT_EQ((Query<const Shield, WithDisabled<Shield>>(world).count()),
            Query<WithDisabled<Shield>>(world).count());
  EXPECT_THROWS((Query<With<Shield>, WithDisabled<Shield>>(world)), "both requires and excludes");
}

TEST_F(QueryTerms, AnOptionalIsNullWhereItIsMissingOrOff) {
  std::size_t visits = 0;
  Query<Entity, Count*, const Shield*>(world).each(
      [&](Entity e, Count* count, const Shield* shield) {
        ++visits;
        ASSERT_EQ(count, world.find<Count>(e));
        ASSERT_EQ(shield, world.enabled<Shield>(e) ? world.find<Shield>(e) : nullptr);
      });
  EXPECT_EQ(visits, all.size());
}

TEST_F(QueryTerms, DisabledEntitiesAreSkippedUnlessAskedFor) {
  world.add<Disabled>(all[0]);
  world.add<Prefab>(all[1]);
  EXPECT_EQ(Query<>(world).count(), all.size() - 2);
  EXPECT_THAT(Query<With<Disabled>>(world).entities(), testing::ElementsAre(all[0]));
  EXPECT_EQ(Query<Including<Disabled>>(world).count(), all.size() - 1);
  EXPECT_EQ((Query<Including<Disabled, Prefab>>(world).count()), all.size());
}

TEST_F(QueryTerms, EntitiesSpansAndNestedAspectsAllReachTheSameRows) {
  module.system<[](Count& count, Without<Shield, Stunned>) { count.value += 1; }>("entity");
  module.system<[](std::span<Count> counts, Without<Shield, Stunned>) {
    std::ranges::for_each(counts, [](Count& count) { count.value += 10; });
  }>("span");
  module.system<[](Fighter fighter) { fighter.tally.add(100); }>("aspect");
  schedule().tick();
  Query<Fighter>(world).each([&](const Fighter& fighter) {
    ASSERT_EQ(&fighter.tally.count, world.find<Count>(fighter.self));
    fighter.tally.add(1000);
  });
  const Query<const Count> counted(world);
  const std::vector<Count> values = counted.values<Count>();
  for (std::size_t index = 0; const Entity entity : counted.entities()) {
    const bool spared = world.enabled<Shield>(entity) || world.enabled<Stunned>(entity);
    ASSERT_EQ(values[index++].value, spared ? 0 : 1111);
  }
}

using OtherRows = ScheduleFixture;

TEST_F(OtherRows, AWritableLookupRunsSeriallyInIndexOrder) {
  module.system<[](Entity self, const Link& link, WritableLookup<Digit> logs,
                   WritableLookup<Count> counts, WritableLookup<Stunned> stuns) {
    logs.find(link.other)->push_back({static_cast<int>(self.index())});
    ++counts.find(link.other)->value;
    stuns.set_enabled(link.other, !stuns.enabled(link.other));
  }>("hit");
  const Entity target = world.create(Count{}, Stunned{}, Prefab{});
  world.add<Digit>(target);
  for (int index = 0; index < 2001; ++index) {
    world.create(Link{target}, Team{index % 5});
  }
  schedule().tick();
  EXPECT_EQ(world.get<Count>(target).value, 2001);
  EXPECT_FALSE(world.enabled<Stunned>(target));
  EXPECT_TRUE(std::ranges::is_sorted(digits_of(world.read_buffer<Digit>(target))));
}

TEST_F(OtherRows, ASystemTakesAQuery) {
  module.system<[](const Query<Count>& counts) { counts.each([](Count& c) { c.value *= 2; }); }>(
      "double");
  module.system<[](Velocity& velocity, const Query<const Count>& counts) {
    counts.each([&](const Count& count) { velocity.x += static_cast<float>(count.value); });
  }>("sum");
  world.create_many(3, Count{2});
  const std::vector<Entity> readers = world.create_many(1000, Velocity{});
  schedule().tick();
  EXPECT_EQ(world.get<Velocity>(readers.back()).x, 12);
  EXPECT_EQ(schedule().stages().size(), 2U);
}

TEST_F(OtherRows, ASystemThatTakesTheWorldRunsAloneAndChangesItAtOnce) {
  module.system<[](Velocity&) {}>("before");
  module.system<[](World& own, const Query<With<Count>>& counts) {
    own.create(Count{static_cast<int>(counts.count())}, Team{static_cast<int>(own.time().tick)});
    own.add<Marked>(counts);
  }>("spawn");
  module.system<[](Count& count, With<Marked>) { count.value += 10; }>("after");
  schedule().tick();
  schedule().tick();
  EXPECT_EQ(schedule().stages().size(), 3U);
  EXPECT_EQ(world.get<Count>(Entity(0, 1)).value, 20);
  EXPECT_EQ(world.get<Count>(Entity(1, 1)).value, 11);

  module.system<[](World&, Lookup<Count>) {}>("stale");
  EXPECT_THROWS(schedule().replace(module), "system 'stale' takes the World");
}

TEST_F(OtherRows, NearbyFollowsSwitchesAndFindsChildrenWhereTheyAreInTheWorld) {
  module.system<[](Enabled<Shield> shield, const Count& count) { shield.set(count.value != 0); }>(
      "switch");
  module.system<[](Link& link, Nearby<With<Shield>> shielded) {
    const auto found = shielded.within({10, 0, 0}, 2);
    link.other = found.empty() ? Entity{} : found.front().entity;
  }>("find");
  const Entity parent = world.create(Position{{9, 0, 0}});
  const Entity child = world.create(Position{{1, 0, 0}}, Parent{parent}, Shield{}, Count{1});
  const Entity finder = world.create(Link{});
  const auto found = [&] {
    schedule().tick();
    return world.get<Link>(finder).other;
  };
  EXPECT_EQ(found(), child);
  world.set(child, Count{0});
  EXPECT_EQ(found(), Entity{});
  world.set(child, Count{1});
  EXPECT_EQ(found(), child);
  world.set(parent, Position{});
  EXPECT_EQ(found(), Entity{});
}

}  // namespace
}  // namespace orrery::test
