// What reaches a client as the world changes: each kind of component, and the awkward cases.
#include <cmath>
#include <thread>

#include <orrery/ecs/query.hpp>

#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Replication : public ReplicationFixture {
 protected:
  void for_both_encodings(const std::function<void(Viewer&)>& check) {
    for (const auto encoding : {protocol::Encoding::plain, protocol::Encoding::packed}) {
      check(join({.encoding = encoding}));
    }
  }
};

TEST_F(Replication, TheSchemaHasOnlyReplicatedComponentsInNameOrder) {
  std::vector<std::string> names;
  std::ranges::transform(publisher.schema(), std::back_inserter(names),
                         &protocol::ComponentSchema::name);
  EXPECT_THAT(names, ElementsAre("Climate", "Count", "Lamp", "Link", "Marked", "Parent", "Plans",
                                 "Position", "Purse", "Rotation", "Scale", "Stop", "Team"));
}

TEST_F(Replication, EveryKindOfComponentArrivesAndFollowsItsChanges) {
  for_both_encodings([&](Viewer& viewer) {
    const Entity entity = world.create(at(1), Marked{}, Team{4}, Lamp{0.1}, Climate{20},
                                       Rotation{{0, 0.6F, 0, -0.8F}});
    world.append(entity, Stop{1.4F, "King's Lynn"});
    step();
    world.set(entity, Team{5});
    world.set_enabled<Lamp>(entity, false);
    for (const float metres : {2.F, 3.F}) {
      world.append(entity, Stop{metres, ""});
    }
    step();

    const protocol::Schema& schema = publisher.schema();
    const auto seen = viewer.client.replica().find(entity.id());
    if (!seen) {
      FAIL();
    }
    EXPECT_TRUE(seen->has("Marked"));
    EXPECT_EQ(seen->number("Team", "number"), 5);
    EXPECT_EQ(seen->number("Climate", "degrees"), 20);
    EXPECT_EQ(seen->number("Rotation", "w"), -0.8);
    EXPECT_EQ(seen->number("Lamp", "watts"), 0.1);
    EXPECT_FALSE(seen->enabled(protocol::find_component(schema, "Lamp").value_or(0)));
    EXPECT_EQ(seen->text(protocol::find_field(schema, "Stop", "name")), "King's Lynn");
    EXPECT_EQ(seen->number("Stop", "metres"), 1.5);
    EXPECT_EQ(seen->number(protocol::find_field(schema, "Stop", "metres"), 2), 3);
    EXPECT_THAT(viewer.take_events(),
                ElementsAre("entered", "changed Lamp", "changed Stop", "changed Team"));
    world.destroy(entity);
  });
}

TEST_F(Replication, WhatAClientCannotSeeChangeCostsNoBytes) {
  const Entity entity = world.create(Position{}, Count{1});
  Viewer& viewer = join();
  world.add<Velocity>(entity);
  world.remove<Count>(entity);
  world.add(entity, Count{1});
  Query<Position>(world).each([](Position& position) { position.x += 0.0004F; });
  step();
  EXPECT_THAT(viewer.take_blocks(), IsEmpty());
  EXPECT_EQ(viewer.client.replica().tick(), tick) << "rest must differ from a stall";
  Query<Position>(world).each([](Position& position) { position.x += 0.0004F; });
  step();
  EXPECT_EQ(viewer.take_blocks().size(), 1U) << "changes under a step must add up";
}

TEST_F(Replication, AnEntityThatCrossesBetweenWatchedCellsOnlyMoves) {
  const Entity entity = world.create(at(15));
  Viewer& viewer = join();
  for (const float x : {18.F, 40.F, 14.F}) {
    world.set(entity, at(x));
    step();
    EXPECT_EQ(viewer.number(entity, "Position", "x"), x);
    EXPECT_THAT(viewer.take_events(), ElementsAre("changed Position"));
  }
}

TEST_F(Replication, AnEntityThatCrossesBetweenAFastViewAndASlowOneNeverVanishesOrGoesBack) {
  const Entity entity = world.create(at(8), Count{});
  world.create(at(100));
  Viewer& viewer = join({.views = {square(8, 8, 4), square(104, 8, 4, 3)}});
  double newest = 0;
  for (int round = 1; round < 100; ++round) {
    world.set(entity, at(round / 5 % 2 == 0 ? 8 : 104));
    world.set(entity, Count{round});
    step();
    const double count = viewer.number(entity, "Count", "value").value_or(-1);
    ASSERT_GE(count, std::exchange(newest, count));
    ASSERT_GE(count, round - 9);
  }
  EXPECT_THAT(viewer.take_events(), testing::Each(testing::StartsWith("changed")));
}

TEST_F(Replication, AnEntityThatDiesInAFastViewIsNotRevivedByASlowOne) {
  const Entity entity = world.create(at(104));
  world.create(at(8));
  Viewer& viewer = join({.views = {square(8, 8, 4), square(104, 8, 4, 3)}});
  step(1);
  while (!viewer.client.in_step()) {
    step();
  }
  world.set(entity, at(8));
  step();
  world.destroy(entity);
  step();
  EXPECT_FALSE(viewer.sees(entity));
  EXPECT_EQ(viewer.client.replica().size(), 1U);
  step(16);
  EXPECT_THAT(viewer.take_events(), ElementsAre("changed Position", "destroyed"));
}

TEST_F(Replication, AnEntityThatHoversOnABorderCausesNoFlood) {
  const Entity entity = world.create(at(15.9F));
  Viewer& viewer = join();
  for (const auto& [x, streams] :
       {std::pair{16.9F, 1U}, {15.F, 1U}, {16.5F, 1U}, {17.1F, 2U}, {15.1F, 1U}, {14.9F, 2U}}) {
    world.set(entity, at(x));
    step();
    EXPECT_EQ(viewer.take_blocks().size(), streams) << x;
  }
}

TEST_F(Replication, AnEntityThatLeavesTheViewAndThenDiesIsRemovedOnce) {
  const Entity entity = world.create(at(8));
  Viewer& viewer = join({.views = {square(8, 8, 4)}});
  world.set(entity, at(200));
  step();
  EXPECT_EQ(viewer.take_blocks().size(), 1U);
  world.destroy(entity);
  step(3);
  EXPECT_THAT(viewer.take_events(), ElementsAre("left"));
  EXPECT_THAT(viewer.take_blocks(), IsEmpty());
}

TEST_F(Replication, AnEntityThatDiesUnseenSendsNothing) {
  const Entity entity = world.create(at(200));
  Viewer& near = join({.views = {square(8, 8, 4)}});
  Viewer& everywhere = join();
  world.destroy(entity);
  step(3);
  EXPECT_THAT(near.take_blocks(), IsEmpty());
  EXPECT_THAT(everywhere.take_events(), ElementsAre("destroyed"));
}

TEST_F(Replication, AReferenceToAnEntityOutOfSightArrivesAndFindsItOnceItIsInSight) {
  const Entity far = world.create(at(200));
  const Entity entity = world.create(at(8), Link{far});
  const Viewer& viewer = join({.views = {square(8, 8, 4)}});
  EXPECT_EQ(viewer.number(entity, "Link", "other"), far.id());
  EXPECT_FALSE(viewer.sees(far));
  world.set(far, at(9));
  step();
  EXPECT_TRUE(viewer.sees(far));
}

TEST_F(Replication, AnIndexThatIsReusedBetweenSnapshotsIsARemovalAndANewEntity) {
  for_both_encodings([&](Viewer& viewer) {
    const Entity old = world.create(at(1), Count{1});
    step();
    world.destroy(old);
    const Entity heir = world.create(at(1));
    ASSERT_EQ(heir.index(), old.index());
    step();
    EXPECT_THAT(viewer.take_events(), ElementsAre("entered", "destroyed", "entered"));
    EXPECT_TRUE(viewer.sees(heir) && !viewer.sees(old));
    EXPECT_EQ(viewer.number(heir, "Count", "value"), std::nullopt);
  });
}

TEST_F(Replication, AnEntityThatIsBornAndDiesBetweenSnapshotsSendsNothing) {
  world.create(at(1));
  Viewer& viewer = join();
  world.destroy(world.create(at(1)));
  world.destroy(world.create(at(500)));
  step();
  EXPECT_THAT(viewer.take_blocks(), IsEmpty());
}

TEST_F(Replication, AComponentThatIsRemovedAndAddedBetweenSnapshotsHasItsNewValue) {
  const Entity entity = world.create(at(1), Count{1});
  Viewer& viewer = join();
  world.remove<Count>(entity);
  world.add(entity, Count{2});
  step();
  EXPECT_EQ(viewer.number(entity, "Count", "value"), 2);
  EXPECT_THAT(viewer.take_events(), ElementsAre("changed Count"));
}

TEST_F(Replication, ADisabledEntityLeavesAndComesBack) {
  const Entity entity = world.create(at(1));
  Viewer& viewer = join();
  world.add<Disabled>(entity);
  step();
  world.remove<Disabled>(entity);
  step();
  EXPECT_THAT(viewer.take_events(), ElementsAre("left", "entered"));
}

TEST_F(Replication, AnEntityThatLingersForItsCleanupIsSeenAsDestroyed) {
  const Entity entity = world.create(at(1), Wreck{});
  Viewer& viewer = join();
  world.destroy(entity);
  step();
  ASSERT_TRUE(world.alive(entity));
  EXPECT_THAT(viewer.take_events(), ElementsAre("destroyed"));
}

TEST_F(Replication, ClientsThatJoinWhileSnapshotsAreBeingBuiltGetNoDeltaBeforeItsKeyframe) {
  for (int index = 0; index < 2000; ++index) {
    world.create(at(static_cast<float>(index % 200)));
  }
  const std::jthread tick_thread([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      Query<Position>(world).each([](Position& position) { position.y += 0.01F; });
      publisher.publish(++tick);
      std::this_thread::yield();
    }
  });
  for (int count = 0; count < 20; ++count) {
    Viewer& viewer = viewers.emplace_back(*this, client::Options{});
    do {
      state.collect();
      exchange(viewer);
    } while (!viewer.client.in_step() || viewer.client.statistics().snapshots < 3);
    std::map<std::uint64_t, std::uint64_t> ticks;
    for (const protocol::Block& block : viewer.take_blocks()) {
      const protocol::BlockHeader& header = block.header;
      ASSERT_TRUE(!header.baseline || header.baseline == ticks[header.stream]);
      ticks[header.stream] = header.tick;
    }
    ASSERT_EQ(viewer.client.replica().size(), 2000U);
  }
}

TEST_F(Replication, TeleportsFarPlacesNanAndInfinityArriveExactlyPastTickTwoToThe32) {
  const Entity entity = world.create(at(1));
  for_both_encodings([&](Viewer& viewer) {
    for (const float x : {2.F, 1e6F, -1e6F, INFINITY, 3.F, -INFINITY, NAN, 4.F}) {
      world.set(entity, at(x, x));
      step();
      EXPECT_THAT(viewer.number(entity, "Position", "z").value_or(0),
                  testing::NanSensitiveDoubleEq(x));
      EXPECT_THAT(viewer.take_events(), ElementsAre("changed Position"));
    }
    EXPECT_GT(viewer.client.replica().tick(), 1ULL << 32);
    EXPECT_EQ(viewer.client.replica().tick(), tick);
  });
}

TEST_F(Replication, AHundredThousandEntitiesInOneCellArriveAndOneMoveCostsOneSmallBlock) {
  const std::vector<Entity> crowd = world.create_many(100'000, at(1));
  for_both_encodings([&](Viewer& viewer) {
    EXPECT_EQ(viewer.client.replica().size(), 100'000U);
    world.set(crowd[77'777], at(world.get<Position>(crowd[77'777]).x + 1));
    step();
    EXPECT_THAT(viewer.take_events(), ElementsAre("changed Position"));
    EXPECT_LT(viewer.received.size(), 300U);
  });
}

TEST_F(Replication, ItRecoversWhenTheChangeLogOverflows) {
  const Entity doomed = world.create(Position{});
  const Entity busy = world.create(Count{});
  Viewer& viewer = join();
  world.destroy(doomed);
  for (std::size_t change = 0; change < 2 * detail::ChangeLog::max_unread; ++change) {
    world.storage().changes().record({busy, detail::ChangeKind::written, 0});
  }
  world.set(busy, Count{3});
  step();
  EXPECT_THAT(viewer.take_events(), UnorderedElementsAre("destroyed", "changed Count"));
}

TEST_F(Replication, AClientThatMissedASnapshotNoticesAndRecovers) {
  const Entity entity = world.create(Count{});
  Viewer& viewer = join();
  world.set(entity, Count{1});
  publish();
  drain(viewer.server);
  world.set(entity, Count{2});
  step(4);
  desyncs_expected = 1;
  EXPECT_TRUE(viewer.client.in_step());
  EXPECT_EQ(viewer.number(entity, "Count", "value"), 2);
}

TEST_F(Replication, ACellThatStaysEmptyIsForgottenOnBothSides) {
  const Entity entity = world.create(at(100));
  Viewer& viewer = join();
  world.destroy(entity);
  step(2 * server::RegionGrid::patience);
  viewer.take_blocks();
  std::size_t dropped = 0;
  for (const protocol::Snapshot& snapshot : viewer.transcript.all<protocol::Snapshot>()) {
    dropped += snapshot.dropped.size();
  }
  EXPECT_EQ(dropped, 1U);
  EXPECT_EQ(state.feed.progress().extent, protocol::Extent{});
}

}  // namespace
}  // namespace orrery::test
