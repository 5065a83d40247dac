// The rules, tested with no network.
#include "shooter.hpp"

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

namespace shooter {
namespace {

class Shooter : public testing::Test {
 protected:
  Entity soldier_at(Side side, float x) {
    const Entity player = game.join(Soldier{"someone", side});
    game.tick();
    world.set(player, Position{{x, 0, 0}});
    return player;
  }

  TestWorld game{application()};
  World& world = game.world();
};

TEST_F(Shooter, ThreeHitsKillAnEnemyAndSpareAFriend) {
  const Entity ann = soldier_at(Side::red, 0);
  const Entity bystander = soldier_at(Side::red, 2);
  const Entity bob = soldier_at(Side::blue, 5);
  game.input(ann, Sticks{.aim_x = 1});
  game.tick(70);

  const std::vector<Hit> hits = game.events<Hit>(bob);
  ASSERT_EQ(hits.size(), 3U);
  EXPECT_TRUE(hits.back().fatal);
  EXPECT_TRUE(game.events<Hit>(bystander).empty());
  EXPECT_EQ(world.get<Score>(world.holder<Score>()).red, 1);
  EXPECT_EQ(world.get<Position>(bob).x, 20);
}

TEST_F(Shooter, TheFogHidesASoldierUntilAnEnemyIsNear) {
  const Entity ann = soldier_at(Side::red, 0);
  const Entity bob = soldier_at(Side::blue, 15);
  const Teams blue = world.get<Seat>(bob).teams;
  game.tick();
  EXPECT_EQ(world.get<Audience>(ann).teams & blue, 0U);

  game.input(bob, Sticks{.x = -1});
  game.tick(60);
  EXPECT_EQ(world.get<Audience>(ann).teams & blue, blue);
}

TEST_F(Shooter, ABandageWorksOnlyOutOfSight) {
  const Entity ann = soldier_at(Side::red, 0);
  const Entity bob = soldier_at(Side::blue, 5);
  world.set(ann, Health{1});
  game.tick();
  EXPECT_EQ(game.send(ann, Bandage{}).rejection, "not in sight of the enemy");

  game.leave(bob);
  game.tick(2);
  EXPECT_FALSE(game.send(ann, Bandage{}).rejection);
  EXPECT_EQ(world.get<Health>(ann).points, 3);
}

}  // namespace
}  // namespace shooter
