// The code in docs/state.md, compiled and run.
#include "state_guide.inc"

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

namespace {

TEST(StateGuide, TheLedgerAndTheCannonballsOutlastARestart) {
  TestWorld game({.modules = {{"state", install_state}}, .scenes = {{"s", R"(modules = ["state"]
entities.fort = { Bounty = { coins = 2 }, Cannon = {}, Position = {} })"}}});
  game.tick(100);
  game.restart();
  game.tick(25);
  EXPECT_EQ(Resource<Ledger>(game.world())->total, (60 * 2) + (60 * 4) + (5 * 16));
  // Of the five balls, the first has gone.
  EXPECT_EQ(game.world().size(), 1U + 4);
}

}  // namespace
