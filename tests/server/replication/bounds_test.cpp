// An entity with a box goes to every view that the box touches, and to none that is far from it.
#include <cmath>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "base/input_error.hpp"
#include "server/replication/replication_fixture.hpp"
#include "simulation/simulation.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

ReplicationBounds box(float width, float depth) { return {.size = {width, 4, depth}}; }

Rotation turned_by(float degrees) { return {axis_angle(up, to_radians(degrees))}; }

class Boxes : public ReplicationFixture {
 protected:
  explicit Boxes(const server::ReplicationOptions& options = {}) : ReplicationFixture(options) {}

  Viewer& look_at(double x, double z) { return join({.views = {square(x, z, 2)}}); }

  /// By a client that joins to look there, and leaves again.
  bool is_seen_from(Entity entity, double x, double z) {
    const bool seen = look_at(x, z).sees(entity);
    viewers.pop_back();
    return seen;
  }

  void step_paused(int snapshots) {
    for (; snapshots > 0; --snapshots) {
      --tick;
      step();
    }
  }
};

TEST_F(Boxes, AWallAcrossAViewIsSentThoughItsCentreIsInAnotherCell) {
  const Entity wall = world.create(at(8, 8), box(60, 1));
  const Entity post = world.create(at(8, 8));
  const Viewer& viewer = look_at(37, 8);
  EXPECT_TRUE(viewer.sees(wall));
  EXPECT_FALSE(viewer.sees(post));
  EXPECT_TRUE(is_seen_from(wall, -21, 8));
  EXPECT_FALSE(is_seen_from(wall, 56, 8) || is_seen_from(wall, 8, 24));
}

TEST_F(Boxes, AChangeToAWallIsOneBlockForAllTheViewsAlongIt) {
  const Entity wall = world.create(at(0, 8), box(600, 1), Count{});
  Viewer& west = look_at(-290, 8);
  Viewer& both = join({.views = {square(0, 0, 100), square(290, 8, 2)}});
  world.set(wall, Count{1});
  step();
  EXPECT_EQ(state.feed.progress().blocks, 1U);
  EXPECT_THAT(west.take_events(), ElementsAre("changed Count"));
  EXPECT_THAT(both.take_blocks(), SizeIs(1));
}

TEST_F(Boxes, ALongSlantingWallReachesNoViewInTheCornersOfTheRectangleAroundIt) {
  const Entity wall = world.create(at(0), turned_by(-45), box(5000, 1));
  for (const double along : {-1760, -500, 0, 1234, 1760}) {
    EXPECT_TRUE(is_seen_from(wall, along, along)) << along;
    EXPECT_FALSE(is_seen_from(wall, along + 34, along - 34)) << along;
  }
  EXPECT_FALSE(is_seen_from(wall, 1802, 1802));
}

TEST_F(Boxes, ABoxFollowsItsCentreAndTheScaleAndRotationOfItsAncestors) {
  const Entity crane = world.create(at(1000), Scale{2, 2, 2}, turned_by(0));
  const Entity arm =
      world.create(Parent{crane}, Scale{100, 1, 1}, ReplicationBounds{.centre = {1, 0, 0}});
  const Viewer& east = look_at(1290, 0);
  const Viewer& north = look_at(1000, -290);
  EXPECT_TRUE(east.sees(arm) && east.sees(crane));
  EXPECT_FALSE(north.sees(arm) || north.sees(crane) || is_seen_from(arm, 1000, 0));
  world.set(crane, turned_by(90));
  step();
  EXPECT_TRUE(north.sees(arm) && north.sees(crane));
  EXPECT_FALSE(east.sees(arm) || east.sees(crane));
}

TEST_F(Boxes, AChildWithNoBoxOfItsOwnGoesByItsPosition) {
  const Entity wall = world.create(at(0), box(600, 1));
  const Entity lamp = world.create(at(290), Parent{wall});
  EXPECT_TRUE(is_seen_from(lamp, 290, 0) && is_seen_from(wall, -290, 0));
  EXPECT_FALSE(is_seen_from(lamp, -290, 0));
}

TEST_F(Boxes, ALargeEntityThatMovesThroughAViewEntersAndLeavesOnceAndIsSentAsChanges) {
  world.create(at(-200), box(100, 20));
  Viewer& viewer = look_at(8, 8);
  std::size_t keyframes = 0;
  for (int round = 0; round < 200; ++round) {
    Query<Position>(world).each([](Position& position) { position.x += 2; });
    step();
    for (const protocol::Block& block : viewer.take_blocks()) {
      keyframes += block.header.baseline ? 0U : 1U;
    }
  }
  std::erase(viewer.events, "changed Position");
  EXPECT_THAT(viewer.take_events(), ElementsAre("entered", "left"));
  EXPECT_EQ(keyframes, 1U);
}

TEST_F(Boxes, ABoxThatHoversAtAViewsEdgeDoesNotComeAndGo) {
  Viewer& viewer = look_at(8, 8);
  for (const float width : {4.F, 100.F}) {
    for (int gap = -8; gap < 16; ++gap) {
      const float x = 16 + (width / 2) + (static_cast<float>(gap) / 2);
      const Entity entity = world.create(at(x, 8), box(width, 4));
      for (int round = 0; round < 6; ++round) {
        step();
        world.set(entity, at(round % 2 == 0 ? x - 0.8F : x, 8));
      }
      ASSERT_EQ(std::ranges::count(viewer.take_events(), "left"), 0) << width << " at " << x;
    }
  }
}

TEST_F(Boxes, SmallBoxesThatStraddleACellsBorderShareAStream) {
  world.create_many(100, at(16, 8), box(6, 6), Count{});
  Viewer& viewer = look_at(24, 8);
  EXPECT_EQ(viewer.client.replica().size(), 100U);
  Query<Count>(world).each([](Count& count) { ++count.value; });
  step();
  EXPECT_THAT(viewer.take_blocks(), SizeIs(1));
}

TEST_F(Boxes, ABoxMayComeGrowAndGoAlsoWhileTheWorldIsPaused) {
  const Entity entity = world.create(at(8, 8));
  Viewer& near = look_at(8, 8);
  Viewer& far = look_at(200, 8);
  const auto seen_after_edit = [&] {
    step_paused(1);
    return far.sees(entity);
  };
  world.add(entity, box(12, 12));
  EXPECT_FALSE(seen_after_edit());
  world.set(entity, box(400, 1));
  EXPECT_TRUE(seen_after_edit());
  world.set(entity, box(100, 1));
  EXPECT_FALSE(seen_after_edit());
  Query<ReplicationBounds>(world).each([](ReplicationBounds& own) { own.size.x = 400; });
  EXPECT_TRUE(seen_after_edit());
  world.remove<ReplicationBounds>(entity);
  EXPECT_FALSE(seen_after_edit());
  EXPECT_THAT(near.take_events(), IsEmpty());
}

TEST_F(Boxes, EveryViewOfALargeEntityHearsThatItWasDestroyed) {
  const Entity wall = world.create(at(0), box(600, 1));
  Viewer& fast = look_at(290, 0);
  Viewer& slow = join({.views = {square(-290, 0, 2, 3)}});
  world.destroy(wall);
  step(8);
  EXPECT_THAT(fast.take_events(), ElementsAre("destroyed"));
  EXPECT_THAT(slow.take_events(), ElementsAre("destroyed"));
}

TEST_F(Boxes, ALargeEntityIsSentAtTheRateOfTheFastestViewThatItTouchesNow) {
  const Entity ship = world.create(at(0), box(200, 20), Count{});
  Viewer& viewer = join({.views = {square(0, 0, 2, 3), square(180, 0, 2)}});
  const auto blocks_in_16_snapshots = [&](float x) {
    world.set(ship, at(x));
    step(8);
    viewer.take_blocks();
    for (int round = 0; round < 16; ++round) {
      Query<Count>(world).each([](Count& count) { ++count.value; });
      step();
    }
    return viewer.take_blocks().size();
  };
  EXPECT_EQ(blocks_in_16_snapshots(0), 2U);
  EXPECT_EQ(blocks_in_16_snapshots(90), 16U);
  EXPECT_EQ(blocks_in_16_snapshots(0), 2U);
  EXPECT_EQ(std::ranges::count(viewer.take_events(), "left"), 0);
}

TEST_F(Boxes, AnEndlessBoxGoesEverywhereAlongItsSidesAndLeavesTheExtentAlone) {
  const Entity sea = world.create(at(8, 8), box(INFINITY, INFINITY));
  const Entity road = world.create(at(8, 8), box(INFINITY, 4));
  EXPECT_TRUE(is_seen_from(sea, -1e30, 1e9) && is_seen_from(road, 1e30, 8));
  EXPECT_FALSE(is_seen_from(road, 1e6, 40));
  EXPECT_FALSE(join({.views = {}}).sees(sea));
  EXPECT_EQ(state.feed.progress().extent, (protocol::Extent{0, 0, 16, 16}));
}

TEST_F(Boxes, AnEntityWhoseBoxMakesNoSenseGoesByItsPosition) {
  for (const Entity entity :
       {world.create(at(8, 8), box(NAN, -500)), world.create(at(8, 8), box(-INFINITY, 0)),
        world.create(at(8, 8), ReplicationBounds{{500, 1, 500}, {NAN, 0, INFINITY}}),
        world.create(at(8, 8), box(500, 500), Scale{INFINITY, 1, 1}),
        world.create(at(8, 8), box(500, 500), Rotation{{NAN, 0, 0, 1}})}) {
    EXPECT_TRUE(is_seen_from(entity, 8, 8));
    EXPECT_FALSE(is_seen_from(entity, 24, 8) || is_seen_from(entity, 8, 24));
  }
}

TEST_F(Boxes, AGrantedViewGetsAWallAndALimitedOneCannotReachIt) {
  const Entity wall = world.create(at(0), box(600, 1), Owner{}, Purse{7});
  const Entity limited = world.create(at(290, 60));
  world.add(limited, ViewLimit{.side = 20, .anchor = limited, .reach = 10});
  const Entity granted = world.create(ViewLimit{.side = 0, .anchor = {}});
  world.append(granted, GrantedView{.x = 290, .width = 2, .depth = 2, .follow = {}});
  world.set(wall, Owner{granted});
  EXPECT_FALSE(join_at(limited, {.views = {square(290, 0, 500)}}).sees(wall));
  EXPECT_EQ(join_at(granted).number(wall, "Purse", "coins"), 7);
}

TEST_F(Boxes, NoStreamShowsWhereALargeEntityGoesOnceItIsHidden) {
  const Entity ship = world.create(at(0), box(100, 20));
  Viewer& outsider = look_at(500, 0);
  const Viewer& ally = join_at(world.create(Seat{1}), {.views = {square(500, 0, 2)}});
  world.add(ship, Audience{1});
  world.set(ship, at(460));
  step(2);
  EXPECT_TRUE(ally.sees(ship));
  EXPECT_THAT(outsider.take_blocks(), IsEmpty());
}

class RationedBoxes : public Boxes {
 protected:
  RationedBoxes() : Boxes({.listed_streams = 1}) {}
};

TEST_F(RationedBoxes, AClientThatWaitsForItsTurnDoesNotLearnWhereALargeEntityWent) {
  const Entity ship = world.create(at(0), box(600, 20));
  world.create_many(4, at(0), box(600, 20));
  for (int place = 0; place < 6; ++place) {
    look_at(40 * place, 0);
  }
  Query<Position>(world).each([](Position& position) { position.z = 5000; });
  step();
  const auto is_in_step = [](const Viewer& viewer) { return viewer.client.in_step(); };
  ASSERT_FALSE(std::ranges::all_of(viewers, is_in_step));
  for (int snapshots = 0; snapshots < 10; ++snapshots) {
    for (const Viewer& viewer : viewers) {
      ASSERT_EQ(viewer.number(ship, "Position", "z").value_or(0), 0);
    }
    step();
  }
  for (const Viewer& viewer : viewers) {
    EXPECT_TRUE(viewer.client.in_step() && !viewer.sees(ship));
  }
}

TEST_F(RationedBoxes, ACrowdOfLargeEntitiesThatJumpAboutKeepsNoClientFromBeingInStep) {
  Random random(1);
  const Viewer& viewer = join({.views = {square(0, 0, 500)}});
  world.create_many(2000, at(0), box(100, 100));
  for (int round = 0; round < 10; ++round) {
    std::size_t in_view = 0;
    for (const Entity entity : Query<With<ReplicationBounds>>(world).entities()) {
      const bool comes = random.chance(0.5F);
      world.set(entity, at(random.uniform(-290, 290), comes ? 290 : 5000));
      in_view += comes ? 1U : 0U;
    }
    step();
    ASSERT_TRUE(viewer.client.in_step());
    ASSERT_EQ(viewer.client.replica().size(), in_view);
  }
}

class SparseBoxes : public Boxes {
 protected:
  SparseBoxes() : Boxes({.regions_before_merging = 0}) {}
};

TEST_F(SparseBoxes, SmallBoxesJoinAMergedTileUnlessTheyStraddleItsEdge) {
  const Entity inside = world.create(at(16, 8), box(6, 6), Count{});
  world.create(at(100, 100), Count{});
  const Entity across = world.create(at(127, 8), box(8, 8), Count{});
  Viewer& whole = join();
  const auto streams = [&] {
    whole.take_blocks();
    Query<Count>(world).each([](Count& count) { ++count.value; });
    step();
    return whole.take_blocks().size();
  };
  EXPECT_EQ(streams(), 2U);
  EXPECT_TRUE(is_seen_from(across, 130, 8) && is_seen_from(inside, 18, 8));
  EXPECT_FALSE(is_seen_from(inside, 40, 8));
  EXPECT_EQ(streams(), 3U);
  step(3 * server::RegionGrid::patience);
  EXPECT_EQ(streams(), 2U);
  EXPECT_THAT(whole.take_events(), testing::Each("changed Count"));
}

std::unique_ptr<server::Simulation> load_wall(const std::string& modules, const std::string& line,
                                              std::span<const NamedModule> available = {}) {
  const std::string text = "modules = [" + modules + "]\n[entities.wall]\n" + line;
  return std::make_unique<server::Simulation>(server::SceneSource{"wall", "wall.toml", text},
                                              available, server::SimulationOptions{});
}

TEST(BoundsModule, ASceneHasTheComponentOnlyIfItListsTheModule) {
  const std::string line = "ReplicationBounds.size = [60, 4, 1]";
  const auto simulation = load_wall("'replication-bounds'", line);
  EXPECT_EQ(Query<const ReplicationBounds>(simulation->world()).count(), 1U);
  EXPECT_THAT(message_of<server::InputError>([&] { load_wall("", line); }),
              HasSubstr("'ReplicationBounds'"));
}

TEST(BoundsModule, AnApplicationsOwnModuleOfThatNameIsTakenInstead) {
  const std::array own{
      NamedModule{"replication-bounds", [](Module& module) { module.components<Count>(); }}};
  const auto simulation = load_wall("'replication-bounds'", "Count.value = 1", own);
  EXPECT_EQ(simulation->world().storage().registry().find(component_type<ReplicationBounds>),
            detail::no_component);
}

}  // namespace
}  // namespace orrery::test
