// The game's rules, tested with no network and no clock.
#include "game.hpp"

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

#include "movement.hpp"

namespace game {
namespace {

using namespace orrery;

TEST(Game, APlayerWalksFiveMetresInASecond) {
  TestWorld test(application());
  const Entity ann = test.join(Name{"ann"});
  test.tick();
  const float start = test.world().get<Position>(ann).x;

  test.input(ann, Stick{.x = 1});
  test.tick(60);
  EXPECT_NEAR(test.world().get<Position>(ann).x, start + 5, 0.1);
}

}  // namespace
}  // namespace game
