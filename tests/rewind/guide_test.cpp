// The code in docs/rewind.md, compiled and run.
#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

#include "rewind_guide.inc"

namespace {

TEST(RewindGuide, TheRifleAndTheKnifeHitWhereTheTargetWasDrawn) {
  TestWorld game({.modules = {{"duel", install_duel}}, .scenes = {{"s", R"(modules = ["duel"])"}}});
  const Entity ann = game.join(Duellist{});
  const Entity bob = game.join(Duellist{});
  game.tick();
  game.world().set(bob, Position{{0, 0, 1.5F}});
  game.tick(20);
  game.world().set(bob, Position{{30, 0, 0}});
  game.tick(5);

  game.input(ann, Rifle{.aim = {0, 0, 1}, .firing = true});
  game.tick();
  EXPECT_EQ(game.world().get<Life>(bob).points, 100);
  game.input_drawing(ann, 15.5, Rifle{.aim = {0, 0, 1}, .firing = true});
  game.tick();
  EXPECT_EQ(game.world().get<Life>(bob).points, 99);
  EXPECT_EQ(game.send(ann, Stab{16.25}).made, bob);
  EXPECT_TRUE(game.send(ann, Stab{27}).rejection);
}

}  // namespace
