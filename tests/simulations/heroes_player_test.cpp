// The player's part of the heroes simulation.
#include <gmock/gmock.h>

#include <orrery/protocol/play.hpp>

#include "heroes.hpp"
#include "simulation/entry_applier.hpp"
#include "support/shipped.hpp"

namespace orrery::test {
namespace {

class HeroesPlayer : public testing::Test {
 protected:
  using Kind = server::Entry::Kind;

  HeroesPlayer() {
    simulation->tick();
    world.set(player, Position{{100, 0, 0}});
  }

  protocol::Answer send(Kind kind, protocol::Use use, const protocol::Struct& named) {
    return simulation->apply(
        {.kind = kind,
         .who = player,
         .sequence = ++sequence,
         .values = {protocol::to_value(named, use, simulation->applier().structs())}});
  }
  protocol::Answer place(double x) {
    return send(Kind::command, protocol::Use::command, {"PlaceTarget", {{"x", x}}});
  }
  void steer(double x, double z) {
    send(Kind::input, protocol::Use::input, {"Steer", {{"x", x}, {"z", z}}});
  }

  std::unique_ptr<server::Simulation> simulation =
      load_shipped("heroes", {.overrides = {"heroes=3", "targets=20"}});
  World& world = simulation->world();
  Entity player = std::bit_cast<Entity>(simulation->apply({.kind = Kind::join}).entity);
  std::uint64_t sequence = 0;
};

TEST_F(HeroesPlayer, ItOwnsOneExtraHeroWhichMovesOnlyByItsInputAndNoFasterOnADiagonal) {
  EXPECT_EQ(Query<With<heroes::Hero>>(world).count(), 4U);
  run_ticks(*simulation, 30);
  EXPECT_EQ(world.get<Position>(player).x, 100);
  steer(1, 1);
  run_ticks(*simulation, 60);
  EXPECT_NEAR(length(world.get<Position>(player) - Vec3{100, 0, 0}), 4, 1e-3);
}

TEST_F(HeroesPlayer, ItTakesTheTargetsThatItTouchesAndIsToldItsScore) {
  const std::uint64_t target = place(100.4).entity;
  simulation->tick();
  EXPECT_FALSE(world.alive(std::bit_cast<Entity>(target)));
  EXPECT_EQ(world.get<heroes::Score>(player).points, 1U);
  EXPECT_TRUE(component_type<heroes::Score>.to_owner);
  ASSERT_EQ(simulation->applier().events().size(), 1U);
  EXPECT_EQ(simulation->applier().events()[0].to.player, player);
  EXPECT_THAT(simulation->applier().events()[0].value.words, testing::ElementsAre(target, 1));
  EXPECT_EQ(Query<With<heroes::Target>>(world).count(), 20U)
      << "one that was placed does not respawn";
}

TEST_F(HeroesPlayer, ItDoesNotJumpWhenAnotherHeroTakesTheTargetFirst) {
  const Entity target = Query<With<heroes::Target>>(world).entities().front();
  const Entity hero = Query<With<heroes::Hero>>(world).entities().front();
  world.set(target, Position{{100, 0, 0}});
  world.set(hero, Position{{100, 0, 0}});
  world.add(hero, heroes::HasTarget{target});
  simulation->tick();
  EXPECT_FALSE(world.alive(target));
  EXPECT_EQ(world.get<Position>(player).x, 100);
  EXPECT_EQ(world.get<heroes::Score>(player).points, 0U);
}

TEST_F(HeroesPlayer, ItPlacesAtMostTwoTargetsASecond) {
  int placed = 0;
  for (int tick = 0; tick < 180; ++tick) {
    placed += place(200).outcome == protocol::Outcome::accepted ? 1 : 0;
    simulation->tick();
  }
  EXPECT_EQ(placed, 6);
}

}  // namespace
}  // namespace orrery::test
