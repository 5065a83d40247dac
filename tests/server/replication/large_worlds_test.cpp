// What keeps a world that is sparse, crowded or busy from holding up its tick.
#include <cstdlib>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

using server::RegionGrid;
using testing::Each;
using testing::IsEmpty;

class LargeWorlds : public ReplicationFixture {
 protected:
  explicit LargeWorlds(const server::ReplicationOptions& options) : ReplicationFixture(options) {}

  /// One in the middle of each cell of a square that starts at the origin.
  std::vector<Entity> fill_cells(int side) {
    std::vector<Entity> entities;
    for (int cell = 0; cell < side * side; ++cell) {
      const auto [row, column] = std::div(cell, side);
      entities.push_back(world.create(
          at(static_cast<float>((16 * column) + 8), static_cast<float>((16 * row) + 8)), Count{}));
    }
    return entities;
  }

  /// How many blocks it takes to tell the viewer that everything has changed.
  std::size_t streams_of(Viewer& viewer) {
    viewer.take_blocks();
    Query<Count>(world).each([](Count& count) { ++count.value; });
    step();
    viewer.take_events();
    return viewer.take_blocks().size();
  }
};

class SparseWorld : public LargeWorlds {
 protected:
  SparseWorld() : LargeWorlds({.regions_before_merging = 1}) { publish(); }

  std::vector<Entity> entities = fill_cells(2 * server::tile_side);
};

TEST_F(SparseWorld, ItGoesToAViewOfEverythingInOneStreamForEachTile) {
  Viewer& viewer = join();
  EXPECT_EQ(viewer.client.replica().size(), entities.size());
  EXPECT_EQ(streams_of(viewer), 4U);
}

TEST_F(SparseWorld, ASmallViewGetsOnlyItsCellsAndOthersNoticeNothing) {
  Viewer& whole = join();
  const Viewer& small = join({.views = {square(24, 8, 4)}});
  EXPECT_EQ(small.client.replica().size(), 1U);
  EXPECT_TRUE(small.sees(entities[1]));
  EXPECT_THAT(whole.take_events(), IsEmpty());
  EXPECT_EQ(streams_of(whole), 3U + 64);
  step(3 * RegionGrid::patience);
  EXPECT_EQ(streams_of(whole), 3U + 64);

  viewers.pop_back();
  step(3 * RegionGrid::patience);
  EXPECT_THAT(whole.take_events(), IsEmpty());
  EXPECT_EQ(streams_of(whole), 4U);
}

TEST_F(SparseWorld, TilesAreDividedAndMergedAlsoWhileItIsPaused) {
  Viewer& whole = join();
  const auto rest = [&](std::uint64_t snapshots) {
    for (; snapshots > 0; --snapshots) {
      --tick;
      step();
    }
  };
  const Viewer& small = connect({}, {.views = {square(24, 8, 4)}});
  rest(3);
  EXPECT_TRUE(small.client.in_step() && small.sees(entities[1]));
  viewers.pop_back();
  rest(3 * RegionGrid::patience);
  EXPECT_THAT(whole.take_events(), IsEmpty());
  world.destroy(entities[1]);
  step();
  EXPECT_THAT(whole.take_events(), testing::ElementsAre("destroyed"));
  EXPECT_EQ(streams_of(whole), 4U);
}

TEST_F(SparseWorld, WhileItIsPausedASlowViewThatDividesATileLacksNothingOnceItIsInStep) {
  join({.views = {{.tier = 3}}});
  // The second viewer finds the streams of the first one's cells still open, and empty.
  for (int visit = 0; visit < 2; ++visit) {
    const Viewer& small = connect({}, {.views = {square(24, 8, 4, 3)}});
    for (int snapshots = 0; snapshots < 10; ++snapshots) {
      --tick;
      step();
      ASSERT_TRUE(!small.client.in_step() || small.sees(entities[1])) << snapshots;
    }
    EXPECT_TRUE(small.client.in_step());
    viewers.pop_back();
    for (std::uint64_t snapshots = 0; snapshots < 2 * RegionGrid::patience; ++snapshots) {
      --tick;
      step();
    }
  }
}

TEST_F(SparseWorld, ATileThatFillsUpIsDivided) {
  Viewer& viewer = join();
  world.create_many(server::Region::tile_capacity, at(8, 8), Count{});
  step();
  EXPECT_THAT(viewer.take_events(), testing::AllOf(Each("entered"), testing::SizeIs(512)));
  EXPECT_EQ(streams_of(viewer), 3U + 64);
}

TEST_F(SparseWorld, OnceItHasASecretNoViewOrCrowdShowsInTheStreamsOfOthers) {
  Viewer& whole = join();
  world.create(at(8, 8), Audience{1});
  step(2);
  EXPECT_THAT(whole.take_events(), IsEmpty());
  EXPECT_EQ(streams_of(whole), 256U);
  step(3 * RegionGrid::patience);
  EXPECT_EQ(streams_of(whole), 256U);
}

class WideSparseWorld : public LargeWorlds {
 protected:
  /// It takes several snapshots to divide all its tiles.
  WideSparseWorld() : LargeWorlds({.listed_streams = SIZE_MAX, .regions_before_merging = 1}) {
    for (int tile = 0; tile < tiles; ++tile) {
      for (const float z : {8.F, 24.F}) {
        world.create_many(100, at(static_cast<float>(middle_of(tile)), z), Count{});
      }
    }
    publish();
  }

  static double middle_of(int tile) { return (128 * tile) + 72; }

  /// One for each tile, which has just that in view.
  void join_spies() {
    for (int tile = 0; tile < tiles; ++tile) {
      join({.views = {square(middle_of(tile) - 8, 64, 120)}});
    }
  }

  /// Those whose spies have been sent a block.
  std::vector<int> divided_tiles() {
    std::vector<int> divided;
    for (int tile = 0; tile < tiles; ++tile) {
      if (!viewers[static_cast<std::size_t>(tile)].take_blocks().empty()) {
        divided.push_back(tile);
      }
    }
    return divided;
  }

  static constexpr int tiles = 40;
};

TEST_F(WideSparseWorld, JustAfterItsFirstSecretNoTileShowsWhereAHiddenPlayerLooks) {
  join_spies();
  const Entity player = world.create(at(8, 8), Audience{1});
  step(2);
  const std::vector<int> first = divided_tiles();
  ASSERT_TRUE(!first.empty() && first.size() < tiles / 3U);
  const int far = first.front() == 0 ? tiles - 1 : 0;
  const Viewer& hidden = connect(player, {.views = {square(middle_of(far), 8, 4)}});
  step();
  EXPECT_EQ(hidden.client.replica().size(), 100U);
  EXPECT_THAT(divided_tiles(), testing::SizeIs(tiles - first.size()));
}

TEST_F(WideSparseWorld, JustAfterItsFirstSecretNoTileShowsWhereAHiddenCrowdIs) {
  join_spies();
  for (int tile = 0; tile < tiles; tile += 8) {
    world.create_many(server::Region::tile_capacity + 1, at(static_cast<float>(middle_of(tile)), 8),
                      Audience{1});
  }
  step();
  EXPECT_THAT(divided_tiles(), IsEmpty());
}

class RationedSparseWorld : public LargeWorlds {
 protected:
  RationedSparseWorld() : LargeWorlds({.listed_streams = 1, .regions_before_merging = 1}) {}
};

TEST_F(RationedSparseWorld, AThinViewDividesATileAtATimeAndNothingVanishesThoughItIsPaused) {
  fill_cells(4 * server::tile_side);
  Viewer& whole = join();
  const Viewer& thin = connect({}, {.views = {{.x = 256, .z = 8, .width = 1000, .depth = 4}}});
  for (int snapshots = 0; snapshots < 40; ++snapshots) {
    --tick;
    step();
    ASSERT_EQ(whole.client.replica().size(), 1024U);
    ASSERT_TRUE(snapshots >= 3 || !thin.client.in_step());
  }
  EXPECT_THAT(whole.take_events(), IsEmpty());
  EXPECT_TRUE(whole.client.in_step() && thin.client.in_step());
  EXPECT_EQ(thin.client.replica().size(), 32U);
}

class RationedWorld : public LargeWorlds {
 protected:
  RationedWorld()
      : LargeWorlds({.keyframe_entities = 8000,
                     .listed_streams = 300,
                     .regions_before_merging = SIZE_MAX}) {}
};

TEST_F(RationedWorld, TheKeyframeOfACrowdedCellComesInSlices) {
  world.create_many(40'000, at(1));
  publish();
  const Viewer& viewer = connect({}, {.on_snapshot = [](const client::Replica&) {}});
  for (std::size_t had = 0, snapshots = 0; had < 40'000 && snapshots < 30; ++snapshots) {
    step();
    const std::size_t has = viewer.client.replica().size();
    ASSERT_LE(has - std::exchange(had, has), 8000 + server::Region::cell_capacity);
  }
  EXPECT_EQ(viewer.client.replica().size(), 40'000U);
}

TEST_F(RationedWorld, PausedBeforeItsFirstTickAClientIsInStepOnlyOnceItHasEverySlice) {
  world.create_many(40'000, at(1));
  const auto rest = [&] {
    tick = UINT64_MAX;
    step();
  };
  rest();
  const Viewer& viewer = connect({}, {.on_snapshot = [](const client::Replica&) {}});
  for (int snapshots = 0; snapshots < 30 && !viewer.client.in_step(); ++snapshots) {
    rest();
  }
  EXPECT_TRUE(viewer.client.in_step());
  EXPECT_EQ(viewer.client.replica().tick(), 0U);
  EXPECT_EQ(viewer.client.replica().size(), 40'000U);
}

TEST_F(RationedWorld, AClientKeepsItsOldViewWhileALargeOneIsListed) {
  const std::vector<Entity> entities = fill_cells(40);
  Viewer& viewer = join({.views = {square(8, 8, 4)}});
  viewer.client.set_views({{}});
  for (int slice = 1; slice <= 1600 / 300; ++slice) {
    world.set(entities[0], Count{slice});
    step();
    ASSERT_EQ(viewer.client.replica().size(), 1U);
    ASSERT_EQ(viewer.number(entities[0], "Count", "value"), slice);
    ASSERT_FALSE(viewer.client.in_step());
  }
  const Entity latecomer = world.create(at(-100));
  step(40);
  EXPECT_TRUE(viewer.client.in_step());
  EXPECT_EQ(viewer.client.replica().size(), 1601U);

  // Listing all of it again would take many snapshots.
  world.set(latecomer, at(-200));
  step();
  EXPECT_TRUE(viewer.client.in_step());
  EXPECT_EQ(viewer.number(latecomer, "Position", "x"), -200);
}

class BusyWorld : public LargeWorlds {
 protected:
  BusyWorld() : LargeWorlds({}) {}
};

TEST_F(BusyWorld, WhatJobsWroteWhileNobodyWatchedIsInPlaceForTheFirstClient) {
  const Entity entity = world.create(at(8));
  publish();
  Query<Position>(world).each([](Position& position) { position.x += 100; });
  publish();
  publish();
  const Viewer& viewer = connect({}, {.views = {square(108, 0, 4)}});
  step();
  EXPECT_TRUE(viewer.client.in_step() && viewer.sees(entity));
}

TEST_F(BusyWorld, ItsReplicaIsRightAndItsBytesDoNotDependOnTheThreads) {
  JobPool one_thread(1);
  server::ServerState other_state;
  server::Publisher other_publisher(world, one_thread, other_state.feed);
  other_state.welcome.schema = other_publisher.schema();
  server::Session other(other_state, now);

  Random random(1);
  const auto anywhere = [&] { return at(random.uniform(-100, 100), random.uniform(-100, 100)); };
  std::vector<Entity> entities(4000);
  std::ranges::generate(entities, [&] { return world.create(anywhere()); });
  Viewer& viewer = viewers.emplace_back(*this, client::Options{.on_snapshot = [](const auto&) {}});
  for (int round = 0; round < 20; ++round) {
    for (int change = 0; change < 600; ++change) {
      Entity& entity = entities[random.below(4000)];
      world.destroy(entity);
      entity = change % 3 == 0 ? world.create(anywhere(), Velocity{{random.uniform(-3, 3), 0, 1}})
                               : world.create(anywhere(), Count{change});
    }
    Query<Position, const Velocity>(world).each(
        [](Position& own, const Velocity& by) { own += by; });
    const std::vector<std::byte> said = viewer.client.take_output();
    viewer.server.receive(said, now);
    other.receive(said, now);
    publish();
    other_publisher.publish(tick);
    other_state.collect();
    const std::vector<std::byte> bytes = drain(viewer.server);
    ASSERT_EQ(bytes, drain(other)) << "round " << round;
    viewer.client.receive(bytes, now);
  }
  ASSERT_TRUE(viewer.client.in_step());
  EXPECT_EQ(viewer.client.replica().size(), entities.size());
  for (const Entity entity : entities) {
    ASSERT_NEAR(viewer.number(entity, "Position", "x").value_or(1e9), world.get<Position>(entity).x,
                0.001);
    ASSERT_EQ(viewer.number(entity, "Count", "value").has_value(), world.has<Count>(entity));
  }
}

}  // namespace
}  // namespace orrery::test
