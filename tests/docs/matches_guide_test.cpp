// The code in docs/matches.md, compiled and run.
#include "matches_guide.inc"

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

namespace {

TEST(MatchesGuide, TheThirdLapWinsATrophyAndFinishesTheRace) {
  TestWorld game({.modules = {{"race", install_race}}, .scenes = {{"s", R"(modules = ["race"])"}}});
  const Entity ann = game.join(Racer{}, "ann");
  game.tick();
  EXPECT_TRUE(Query<With<matches::Finish>>(game.world()).empty());
  game.world().set(ann, Racer{3});
  game.restart();
  game.tick(2);
  EXPECT_EQ(game.world().get<Trophies>(ann).wins, 1);
  const auto results = Query<With<matches::Finish>>(game.world()).entities();
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(game.world().get<Podium>(results[0]).winner.view(), "ann");
}

}  // namespace
