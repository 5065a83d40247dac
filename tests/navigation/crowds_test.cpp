// What many agents do together.
#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

float closest_pair(std::vector<Vec3> places) {
  std::ranges::sort(places, {}, &Vec3::x);
  float least = 1;
  for (auto own = places.begin(); own != places.end(); ++own) {
    for (auto other = own + 1; other != places.end() && other->x - own->x < least; ++other) {
      least = std::min(least, distance(*own, *other));
    }
  }
  return least;
}

/// Two default agents that overlap by a fifth of a radius.
constexpr float too_close = 0.45F;

Vec3 in_ranks(int index, const Vec3& corner) {
  return corner +
         (Vec3{std::floor(static_cast<float>(index) / 8), 0, static_cast<float>(index % 8)} * 0.8F);
}

TEST_P(EitherGround, AGroupSettlesRoundOneDestinationAndThenKeepsStill) {
  yard(40, 20);
  obstacle(15, 4, 1, 12);
  for (int index = 0; index < 64; ++index) {
    send(in_ranks(index, {2, 0, 7}), {30, 0, 10});
  }
  EXPECT_LT(run(30, [&] { ASSERT_GT(closest_pair(places()), too_close); }), 18);
  EXPECT_GT(work().fields, 0U);
  EXPECT_TRUE(GetParam() || work().searches == 0);
  tick(10);
  const std::vector<Vec3> settled = places();
  EXPECT_THAT(settled, testing::Each(IsNear(Vec3{30, 0, 10}, 6.F)));
  EXPECT_THAT(settled, testing::Contains(IsNear(Vec3{30, 0, 10}, 0.75F)));
  tick(60);
  EXPECT_EQ(places(), settled);
}

TEST_P(EitherGround, TwoStreamsGetThroughADoorwayWithNobodyInAWallOrInAnother) {
  yard(40, 20);
  obstacle(20, 0, 1, 9);
  obstacle(20, 11, 1, 9);
  for (int index = 0; index < 40; ++index) {
    send(in_ranks(index, {10, 0, 7}), {35, 0, 10}, {.speed = 2});
    send(in_ranks(index, {27, 0, 7}), {5, 0, 10}, {.speed = 2});
  }
  const float seconds = run(90, [&] {
    const std::vector<Vec3> now = places();
    ASSERT_GT(closest_pair(now), too_close);
    ASSERT_TRUE(std::ranges::none_of(now, [](const Vec3& place) {
      return std::abs(place.x - 20.5F) < 0.55F && std::abs(place.z - 10) > 0.9F;
    }));
  });
  EXPECT_LT(seconds, 60);
  Query<const Position, const Destination>(world).each(
      [](const Position& place, const Destination& goal) { EXPECT_LT(distance(place, goal), 6); });
}

TEST_F(TerrainTest, InAPassageOneAgentWideOneSideBacksOut) {
  grid(30, 9);
  paint(10, 0, 8, 4);
  paint(10, 5, 8, 4);
  for (int index = 0; index < 3; ++index) {
    const auto z = static_cast<float>(3 + index);
    send({6, 0, z}, {28, 0, z}, {.radius = 0.45F, .speed = 2});
    send({22, 0, z}, {2, 0, z}, {.radius = 0.45F, .speed = 2});
  }
  EXPECT_LT(run(120, [&] { ASSERT_GT(closest_pair(places()), 0.8F); }), 70);
}

TEST_F(TerrainTest, AnIdleAgentStepsAsideAndOneWithNoSpeedDoesNot) {
  grid(30, 9);
  paint(10, 0, 2, 4);
  paint(10, 5, 2, 4);
  const Entity guard = world.create(Position{{11, 0, 4.5F}}, Agent{.radius = 0.4F, .speed = 0});
  const Entity walker = send({2, 0, 4.5F}, {25, 0, 4.5F});
  tick(200);
  EXPECT_LT(at(walker).x, 11);
  EXPECT_EQ(at(guard), (Vec3{11, 0, 4.5F}));
  edit<Agent>(guard, [](Agent& agent) { agent.speed = 3; });
  tick(200);
  EXPECT_EQ(state(walker), AgentState::arrived);
}

TEST_F(TerrainTest, AgentsThatAreSpawnedAtOnePointComeApartAndRest) {
  grid(40, 40);
  world.create_many(150, Position{{20, 0, 20}}, Agent{});
  tick(120);
  const std::vector<Vec3> apart = places();
  EXPECT_GT(closest_pair(apart), too_close);
  tick(20);
  EXPECT_EQ(places(), apart);
}

TEST_F(TerrainTest, SmallAgentsKeepOutOfAGiant) {
  const Entity giant = world.create(Position{}, Agent{.radius = 8, .speed = 0});
  for (int index = 0; index < 64; ++index) {
    send(in_ranks(index, {-20, 0, -3}), in_ranks(index, {15, 0, -3}));
  }
  const auto inside = [&](const Vec3& place) { return distance(place, at(giant)) < 8.2F; };
  for (int step = 0; step < 400; ++step) {
    tick();
    ASSERT_EQ(std::ranges::count_if(places(), inside), 1);
  }
  EXPECT_EQ(std::ranges::count_if(places(), [](const Vec3& place) { return place.x > 12; }), 64);
}

TEST_F(TerrainTest, AFieldLeadsPartOfAJamToASecondDoorUnlessThatIsSwitchedOff) {
  const auto through_the_far_door = [](float congestion) {
    Terrain terrain(1, Simd::best, 10);
    terrain.grid(50, 30);
    terrain.paint(25, 0, 1, 30);
    terrain.paint(25, 8, 1, 1, NavCosts::unset);
    terrain.paint(25, 20, 1, 3, NavCosts::unset);
    terrain.world.create(NavigationSettings{.congestion = congestion});
    for (int index = 0; index < 120; ++index) {
      terrain.send(in_ranks(index, {5, 0, 5}), {45, 0, 8}, {.speed = 1.5F});
    }
    std::ptrdiff_t seen = 0;
    terrain.run(35, [&] {
      seen +=
          std::ranges::count_if(terrain.places(), [](const Vec3& place) { return place.z > 19; });
    });
    return seen;
  };
  EXPECT_EQ(through_the_far_door(0), 0);
  EXPECT_GT(through_the_far_door(1), 100);
}

}  // namespace
}  // namespace orrery::test
