// What one agent does, on either kind of ground.
#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Navigation, EitherGround, testing::Bool(),
                         [](const auto& own) { return own.param ? "Mesh" : "Grid"; });

TEST_P(EitherGround, AnAgentWalksRoundAWallAtItsSpeedAndStopsOnItsDestination) {
  yard(30, 20);
  obstacle(14, 0, 2, 15);
  const Entity agent = send({5, 0, 5}, {25, 0, 5});
  const float taut = (2 * length(Vec2{9, 10})) + 2;
  const float way = length_of(Navigator(world).find_path({5, 0, 5}, {25, 0, 5}));
  EXPECT_NEAR(way, taut + 0.8F, 0.8F);
  Vec3 last = at(agent);
  EXPECT_NEAR(
      run(10, [&] { EXPECT_LE(distance(std::exchange(last, at(agent)), at(agent)), 0.23F); }),
      way / 4, 0.25F);
  EXPECT_THAT(at(agent), IsNear(Vec3{25, 0, 5}, 0.021F));
  EXPECT_EQ(work().searches, 1U);

  world.set(agent, Destination{{25.1F, 0, 5}});
  EXPECT_LT(run(1), 0.2F);
  EXPECT_THAT(at(agent), IsNear(Vec3{25.1F, 0, 5}, 0.021F));
  world.remove<Destination>(agent);
  tick();
  EXPECT_EQ(state(agent), AgentState::idle);
  world.remove<Agent>(agent);
  tick();
  EXPECT_FALSE(world.has<PathPoint>(agent));
}

TEST_P(EitherGround, AStartOrAGoalInAWallGoesToTheNearestWalkablePoint) {
  yard(30, 20);
  obstacle(4, 4, 6, 6);
  obstacle(20, 4, 6, 6);
  const Entity agent = send({9, 0, 7}, {23, 0, 9});
  tick();
  EXPECT_THAT(at(agent), IsNear(Vec3{10.4F, 0, 7}, 0.3F));
  EXPECT_LT(run(10), 10);
  EXPECT_THAT(at(agent), IsNear(Vec3{23, 0, 10.25F}, 0.15F));
}

TEST_P(EitherGround, AGoalBehindAShutDoorIsUnreachableWithNoSearchUntilItOpens) {
  yard(30, 20);
  obstacle(14, 0, 1, 15);
  obstacle(14, 17, 1, 3);
  const Entity door = obstacle(14, 15, 1, 2);
  const Entity agent = send({5, 0, 5}, {25, 0, 5});
  tick();
  EXPECT_EQ(state(agent), AgentState::unreachable);
  tick(20);
  EXPECT_EQ(work().nodes, 0U);
  EXPECT_THAT(at(agent), IsNear(Vec3{5, 0, 5}, 1e-3F));

  world.set_enabled<NavObstacle>(door, false);
  tick(10);
  EXPECT_EQ(state(agent), AgentState::moving);
  world.set_enabled<NavObstacle>(door, true);
  tick();
  EXPECT_EQ(state(agent), AgentState::unreachable);
  world.destroy(door);
  EXPECT_LT(run(10), 10);
}

TEST_P(EitherGround, AnObstacleRebuildsOnlyItsTilesAndThePathsThroughThem) {
  yard(96, 48);
  obstacle(10, 0, 1, 6);
  obstacle(10, 42, 1, 6);
  const Entity crossed = send({2, 0, 2}, {90, 0, 2});
  send({2, 0, 46}, {90, 0, 46});
  tick();
  const navigation::detail::WorkDone before = work();
  EXPECT_EQ(before.searches, 2U);
  obstacle(53, 0, 2, 10);
  tick();
  EXPECT_EQ(work().searches, 3U);
  EXPECT_THAT(work().tiles - before.tiles, testing::AllOf(testing::Ge(1), testing::Le(2)));
  const std::vector<PathPoint> path = navigation::detail::path_of(world, crossed);
  EXPECT_GT(std::ranges::max(path, {}, [](const PathPoint& on) { return on.point.z; }).point.z, 10);
  EXPECT_LT(run(30), 24);
}

TEST_P(EitherGround, SearchesWaitTheirTurnInTheOrderOfIdsWithinTheBudget) {
  yard(40, 40);
  for (int index = 0; index < 6; ++index) {
    obstacle(static_cast<float>(8 + (4 * index)), index % 2 == 0 ? 0 : 6, 1, 34);
  }
  world.create(NavigationSettings{.search_budget = 100});
  std::vector<Entity> agents;
  agents.reserve(30);
  for (int index = 0; index < 30; ++index) {
    const auto z = static_cast<float>(index + 2);
    agents.push_back(send({2, 0, z}, {38, 0, z}));
  }
  const auto served = [&](Entity agent) { return state(agent) == AgentState::moving; };
  std::uint64_t ticks = 0;
  for (; !std::ranges::all_of(agents, served) && ticks < 200; ++ticks) {
    tick();
    ASSERT_TRUE(std::ranges::is_partitioned(agents, served));
  }
  EXPECT_GT(ticks, 4U);
  EXPECT_NEAR(static_cast<double>(ticks), static_cast<double>(work().nodes) / 100,
              0.25 * static_cast<double>(ticks));
}

TEST_P(EitherGround, FollowersKeepUpWithAMovingTargetWithoutSearchingEachTick) {
  yard(40, 30);
  obstacle(12, 0, 1, 22);
  obstacle(24, 8, 1, 22);
  const Entity target = send({16, 0, 3}, {36, 0, 27}, {.speed = 2});
  const Entity follower = world.create(Position{{3, 0, 3}}, Agent{}, Follow{target});
  EXPECT_LT(run(40), 25);
  EXPECT_LT(distance(at(follower), at(target)), 1);
  EXPECT_LT(work().searches, 20U);

  world.destroy(target);
  tick();
  EXPECT_EQ(state(follower), AgentState::idle);
}

TEST_P(EitherGround, AHordeThatFollowsOneTargetSharesAField) {
  yard(40, 30);
  obstacle(12, 0, 1, 22);
  const Entity target = send({16, 0, 3}, {36, 0, 3}, {.speed = 2});
  for (int index = 0; index < 40; ++index) {
    world.create(Position{{static_cast<float>(2 + (index % 8)), 0, static_cast<float>(index) / 5}},
                 Agent{}, Follow{target});
  }
  tick();
  EXPECT_EQ(work().fields, 1U);
  EXPECT_LT(run(40), 25);
  EXPECT_THAT(places(), testing::Each(IsNear(at(target), 7.F)));
}

TEST_P(EitherGround, ADestinationThatASystemKeepsMovingIsNotSearchedForEachTick) {
  yard(40, 30);
  obstacle(12, 0, 1, 22);
  const Entity agent = send({3, 0, 3}, {20, 0, 3});
  for (int step = 0; step < 200; ++step) {
    world.set(agent, Destination{{20 + (static_cast<float>(step) / 20), 0, 3}});
    tick();
  }
  EXPECT_LT(work().searches, 10U);
  EXPECT_LT(run(5), 5);
  EXPECT_THAT(at(agent), IsNear(world.get<Destination>(agent), 0.021F));
}

TEST_P(EitherGround, AnAgentThatIsMovedOrSwitchedOffGoesOnFromWhereItThenIs) {
  yard(30, 20);
  obstacle(14, 0, 2, 15);
  const Entity agent = send({5, 0, 5}, {25, 0, 5});
  tick(5);
  world.set(agent, Position{{20, 0, 2}});
  EXPECT_LT(run(10), 1.7F);

  world.set(agent, Destination{{25, 0, 18}});
  tick(2);
  world.set_enabled<Agent>(agent, false);
  const Vec3 paused = at(agent);
  obstacle(20, 10, 10, 1);
  tick(5);
  EXPECT_EQ(at(agent), paused);
  world.set_enabled<Agent>(agent, true);
  EXPECT_LT(run(10), 5);
}

void hand_over(const Agent& agent, Character& character) { character.move = agent.velocity; }

TEST_P(EitherGround, ASystemCanMoveAnAgentWithTheCharacterController) {
  module.system<hand_over>("hand_over").after("navigation");
  yard(30, 20);
  block({0, -1, 0}, {30, 0, 20});
  block({14, 0, 0}, {16, 2, 15});
  obstacle(14, 0, 2, 15);
  const Entity agent =
      send({5, 0.9F, 5}, {25, 0, 5}, {.stop_distance = 0.2F, .lift = 0.9F, .manual = true});
  world.add(agent, capsule(0.25F));
  world.add(agent, Character{});
  EXPECT_LT(run(12), 9);
  EXPECT_THAT(at(agent), IsNear(Vec3{25, 0.9F, 5}, 0.25F));
  EXPECT_LT(work().searches, 3U);
}

TEST_F(TerrainTest, WithNoGroundAgentsWalkStraightAndPassEachOther) {
  const Entity east = send({-5, 2, 0}, {5, 0, 0});
  const Entity west = send({5, 2, 0}, {-5, 0, 0});
  EXPECT_LT(run(5, [&] { EXPECT_GT(distance(at(east), at(west)), 0.45F); }), 2.9F);
  EXPECT_THAT(at(east), IsNear(Vec3{5, 2, 0}, 0.021F));
}

TEST_F(TerrainTest, AValueOutOfRangeIsLoggedOnceAndStopsOnlyThatAgent) {
  grid(200, 200);
  const Entity fine = send({1, 0, 1}, {5, 0, 1});
  const Entity nowhere = send({1, 0, 9}, {std::nanf(""), 0, 0});
  send({1, 0, 3}, {5, 0, 3}, {.radius = -1});
  send({99, 0, 99}, {5, 0, 3}, {.radius = 40});
  send({1e9F, 0, 5}, {5, 0, 5});
  world.create(NavObstacle{.size = {std::nanf(""), 1, 1}});
  tick(30);
  EXPECT_EQ(state(fine), AgentState::arrived);
  EXPECT_EQ(state(nowhere), AgentState::unreachable);
  using testing::HasSubstr;
  EXPECT_THAT(log, testing::UnorderedElementsAre(
                       HasSubstr("Agent.radius is -1"), HasSubstr("over 64 of the grid's cells"),
                       HasSubstr("a part of the Position is"), HasSubstr("NavObstacle.size")));
}

}  // namespace
}  // namespace orrery::test
