// The scene and the code in docs/physics.md, compiled and run.
#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

#include "physics_guide.inc"

namespace {

TEST(PhysicsGuide, TheTurretKnocksTheCrateOffAndTheHeroTakesTheCoin) {
  const char* scene =
#include "physics_scene.inc"
      ;
  orrery::TestWorld game({.modules = {{"yard", install_yard}}, .scenes = {{"yard", scene}}});
  game.tick(100);
  game.restart();
  game.tick(200);
  const orrery::World& world = game.world();
  EXPECT_EQ(world.get<Score>(world.holder<Score>()).coins, 1);
  EXPECT_GT(world.get<Score>(world.holder<Score>()).hardest_blow, 10);
  EXPECT_TRUE(game.log().empty());
}

}  // namespace
