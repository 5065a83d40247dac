// The rules of `skirmish`, in a bare yard unless a test needs the real one.
#include "skirmish/skirmish.hpp"

#include <gtest/gtest.h>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/ecs/vectors.hpp>
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>
#include <orrery/server/test_world.hpp>

#include "application.hpp"

namespace orrery::test {
namespace {

using skirmish::Controls, skirmish::Dead, skirmish::Health;

class Skirmish : public testing::Test {
 protected:
  Entity enter(const Vec3& place) {
    const Entity player = game.join(skirmish::Name{});
    game.tick(3);
    game.world().set(player, Position{place + (up * 0.9F)});
    game.world().add(player, Teleport{game.world().time().tick});
    game.tick(6);
    return player;
  }
  void hold(Entity player, const Controls& controls, unsigned ticks) {
    for (; ticks != 0; --ticks) {
      game.input(player, controls);
      game.tick();
      wounds += game.events<skirmish::Wounded>(player).size();
      std::ranges::copy(game.events<skirmish::Blast>(), std::back_inserter(blasts));
      std::ranges::copy(game.events<skirmish::RoundOver>(), std::back_inserter(results));
    }
  }
  int health(Entity entity) { return game.world().get<Health>(entity).points; }
  skirmish::Score score(Entity player) { return game.world().get<skirmish::Score>(player); }

  std::size_t wounds = 0;
  std::vector<skirmish::Blast> blasts;
  std::vector<skirmish::RoundOver> results;
  TestWorld game{
      {.modules = {{"skirmish", skirmish::install}}, .scenes = {{"bare", R"(modules = ["skirmish"]
entities.floor = { Position = [0, -0.5, 0], Collider = { size = [90, 1, 90] }, Round = { kills_to_win = 2 } }
entities.screen = { Position = [30, 2, 11], Collider = { size = [3, 4, 0.2] } })"}}}};
};

TEST_F(Skirmish, FiveShotsKillAndTheDeadComeBackAndTwoKillsWinTheRound) {
  const Entity hunter = enter({0, 0, 25});
  const Entity victim = enter({0, 0, 35});
  hold(hunter, {.pitch = -0.05F, .fire = true}, 37);
  EXPECT_EQ(health(victim), 0);
  EXPECT_EQ(wounds, 5U);
  hold(victim, {.x = 1, .fire = true}, 170);
  EXPECT_LT(distance(game.world().get<Position>(victim), Vec3{0, 0.9F, 35}), 0.05F);
  EXPECT_EQ(std::pair(score(hunter).kills, score(victim).deaths), std::pair(1, 1));
  hold(hunter, {}, 20);
  hold(victim, {}, 1);
  EXPECT_EQ(health(victim), 100);

  game.restart();
  game.world().set(victim, Position{{0, 0.9F, 35}});
  game.tick(6);
  hold(hunter, {.pitch = -0.05F, .fire = true}, 40);
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(results[0].winner, hunter);
  EXPECT_EQ(std::tuple(score(hunter).kills, score(victim).deaths, health(victim)),
            std::tuple(0, 0, 100));
}

TEST_F(Skirmish, AShotHitsARunnerWhereItWasDrawnAndNotWhereItIs) {
  const Entity hunter = enter({0, 0, 25});
  const Entity runner = enter({-3, 0, 35});
  hold(runner, {.x = 1}, 42);
  ASSERT_NEAR(game.world().get<Position>(runner).x, 1.2, 0.11);
  game.input_drawing(hunter, static_cast<double>(game.world().time().tick) - 12,
                     Controls{.pitch = -0.05F, .fire = true});
  game.tick();
  EXPECT_EQ(health(runner), 80);
}

TEST_F(Skirmish, AGrenadeBouncesAndItsBlastHurtsAndPushesAllThatNoWallShields) {
  const Entity thrower = enter({30, 0, 9});
  const Entity shielded = enter({30, 0, 12});
  const Entity crate =
      game.world().create(Position{{32, 0.5F, 8}}, physics::Collider{.layers = skirmish::movers},
                          physics::RigidBody{.mass = 15});
  hold(thrower, {.pitch = -1.5F, .grenade = true}, 1);
  hold(thrower, {}, 140);
  ASSERT_EQ(blasts.size(), 1U);
  EXPECT_GT(blasts[0].at.y, 0.1F);
  EXPECT_LT(health(thrower), 50);
  EXPECT_EQ(health(shielded), 100);
  EXPECT_GT(game.world().get<Position>(crate).x, 33);
}

TEST(SkirmishYard, MonstersHuntAPlayerUpARampAndKillIt) {
  TestWorld game(
      simulations::application(),
      {.scene = "skirmish", .set = {"monsters=3", "crates=5"}, .world = {.tick_rate = 30}});
  const Entity player = game.join(skirmish::Name{});
  game.tick(3);
  game.world().set(player, Position{{-22, 2.9F, -22}});
  for (int tick = 0; tick < 900 && !game.world().has<Dead>(player); ++tick) {
    game.tick();
  }
  ASSERT_TRUE(game.world().has<Dead>(player));
  EXPECT_GT(game.world().get<Position>(game.world().get<Health>(player).attacker).y, 2.5F);
  EXPECT_TRUE(game.log().empty());
}

}  // namespace
}  // namespace orrery::test
