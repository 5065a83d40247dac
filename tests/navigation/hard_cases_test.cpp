// Agents at the edges of what they are given: long strides, far places, and systems that interfere.
#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

/// Enough for a flow field, and they walk through each other.
void send_ghosts(Terrain& terrain, const Vec3& from, const Vec3& to) {
  for (int index = 0; index < 16; ++index) {
    terrain.send(from, to, {.avoids = false});
  }
}

TEST(HardCases, AFieldLeadsThroughAGapThatIsNarrowerThanAStride) {
  Terrain terrain(1, Simd::best, 1);
  terrain.grid(30, 30);
  terrain.paint(0, 10, 13, 1);
  terrain.paint(14, 10, 16, 1);
  terrain.paint(0, 12, 15, 1);
  terrain.paint(16, 12, 14, 1);
  send_ghosts(terrain, {3.5F, 0, 9.5F}, {3.5F, 0, 25.5F});
  EXPECT_LT(terrain.run(60), 20);
  EXPECT_EQ(terrain.work().searches, 0U);
}

TEST_F(TerrainTest, AFieldLeadsPastACornerThatAnAgentMeetsHeadOn) {
  grid(20, 30);
  paint(0, 15, 10, 1);
  paint(11, 0, 9, 30);
  paint(0, 0, 10, 3, 2);
  send_ghosts(*this, {10, 0, 16.25F}, {10.5F, 0, 1.5F});
  EXPECT_LT(run(30), 6);
}

TEST(HardCases, AgentsArriveFarFromTheOriginAtAHighTickRate) {
  for (const float speed : {0.5F, 4.F, 100.F}) {
    Terrain terrain(1, Simd::best, 240);
    const Vec3 start{90'000, 0, -70'000};
    const Entity agent = terrain.send(start, start + Vec3{2, 0, 1}, {.speed = speed});
    EXPECT_NEAR(terrain.run(10), length(Vec2{2, 1}) / speed, 0.6F) << speed;
    EXPECT_THAT(terrain.at(agent), IsNear(start + Vec3{2, 0, 1}, 0.12F));
  }
}

TEST_F(TerrainTest, AnAgentThatIsMovedOffALinkGoesOnFromThere) {
  block({0, -1, 0}, {10, 0, 10});
  block({20, -1, 0}, {30, 0, 10});
  world.create(NavMesh{});
  world.create(NavLink{{9, 0, 5}, {21, 0, 5}});
  const Entity agent = send({8, 0, 5}, {28, 0, 5});
  tick(20);
  ASSERT_TRUE(world.get<Agent>(agent).link);
  world.set(agent, Position{{28, 0, 8}});
  EXPECT_LT(run(10), 1);
  EXPECT_FALSE(world.get<Agent>(agent).link);
}

TEST_F(TerrainTest, AnAgentDoesNotLandInAnObstacleThatCameWhileItCrossed) {
  block({0, -1, 0}, {10, 0, 10});
  block({20, -1, 0}, {30, 0, 10});
  world.create(NavMesh{});
  world.create(NavLink{{9, 0, 5}, {23, 0, 5}});
  const Entity agent = send({8, 0, 5}, {28, 0, 5});
  tick(20);
  obstacle(22, 4, 2, 2);
  const auto check = [&] {
    EXPECT_TRUE(world.get<Agent>(agent).link || distance(at(agent), Vec3{23, 0, 5}) > 1);
  };
  EXPECT_LT(run(10, check), 10);
}

TEST(HardCases, AnAgentThatStepsAsideAtALowTickRateStaysNear) {
  Terrain slow(1, Simd::best, 2);
  slow.grid(30, 1);
  const Entity idle = slow.world.create(Position{{10, 0, 0.5F}}, Agent{.speed = 20});
  slow.send({9.4F, 0, 0.5F}, {10.2F, 0, 0.5F});
  slow.tick(20);
  EXPECT_THAT(slow.at(idle), IsNear(Vec3{10, 0, 0.5F}, 1.5F));
  EXPECT_GT(distance(slow.at(idle), Vec3{10, 0, 0.5F}), 0.1F);
}

TEST_P(EitherGround, AnAgentThatIsHeldDeepInAWallDoesNotSearchInEveryTick) {
  yard(40, 20);
  obstacle(10, 0, 12, 16);
  send({13, 0, 3}, {30, 0, 3}, {.manual = true});
  tick(40);
  EXPECT_EQ(work().searches, 1U);
}

TEST_F(TerrainTest, FollowingAFastTargetDoesNotSearchInEveryTick) {
  grid(300, 200);
  paint(20, 0, 1, 190);
  const Entity target = world.create(Position{});
  world.create(Position{{5, 0, 5}}, Agent{}, Follow{target});
  for (int step = 0; step < 40; ++step) {
    world.set(target, Position{{280, 0, static_cast<float>(5 + (3 * step))}});
    tick();
  }
  EXPECT_THAT(work().searches, testing::AllOf(testing::Ge(2U), testing::Le(4U)));
}

TEST_F(TerrainTest, AFollowerGoesAfterATargetThatRisesToTheFloorAbove) {
  yard(true, 20, 10);
  block({10, 2.8F, 0}, {20, 3, 10});
  world.create(NavLink{{8, 0, 5}, {11, 3, 5}});
  const Entity target = world.create(Position{{15, 0, 5}});
  const Entity follower = world.create(Position{{14, 0, 5}}, Agent{}, Follow{target});
  ASSERT_LT(run(2), 2);
  for (int step = 1; step <= 30; ++step) {
    world.set(target, Position{{15, static_cast<float>(step) / 10, 5}});
    tick();
  }
  EXPECT_LT(run(10), 10);
  EXPECT_THAT(at(follower), IsNear(Vec3{15, 3, 5}, 0.4F));
}

TEST_P(EitherGround, AFollowerGoesAfterATargetThatStepsBehindAWall) {
  yard(20, 20);
  obstacle(10, 0, 1, 10);
  const Entity target = world.create(Position{{9.5F, 0, 5}});
  const Entity follower =
      world.create(Position{{9, 0, 5}}, Agent{.stop_distance = 3}, Follow{target});
  ASSERT_LT(run(2), 2);
  world.set(target, Position{{11.4F, 0, 5}});
  EXPECT_LT(run(10), 10);
  EXPECT_GT(at(follower).x, 11);
}

TEST_F(TerrainTest, EveryGroupSetsOffWhileAMeshChangesInEveryTick) {
  yard(true, 22, 11);
  obstacle(10, 0, 1, 8);
  obstacle(12, 3, 1, 8);
  for (int post = 0; post < 8; ++post) {
    const Vec3 goal{static_cast<float>(15 + (post % 4 * 2)), 0, post < 4 ? 2.F : 8.F};
    obstacle(goal.x - 1, goal.z - 1, 0.2F, 2);
    send_ghosts(*this, {2, 0, 2}, goal);
  }
  const Entity cart = obstacle(4, 9, 1, 1);
  for (int step = 0; step < 4; ++step) {
    world.set(cart, Position{{4 + (static_cast<float>(step) / 4), 1, 9.5F}});
    tick();
  }
  EXPECT_THAT(Query<const Agent>(world).values<Agent>(),
              testing::Each(testing::Field(&Agent::state, AgentState::moving)));
}

}  // namespace
}  // namespace orrery::test
