// The walls and the finish.
#include <gtest/gtest.h>

#include <orrery/server/matches.hpp>
#include <orrery/server/test_world.hpp>

#include "game.hpp"
#include "movement.hpp"

namespace game {
namespace {

using namespace orrery;

TEST(Game, TheWinnerGoesAroundTheWalls) {
  TestWorld test(application());
  World& world = test.world();
  world.create(matches::Match{});  // as a queue does
  const Entity ann = test.join(Name{"ann"});
  const Entity bob = test.join(Name{"bob"});
  test.input(bob, Stick{.x = 1, .z = -1});

  test.input(ann, Stick{.x = 1, .z = 1});
  test.tick(5 * 60);
  EXPECT_FALSE(world.get<Race>(world.holder<Race>()).over);
  test.input(ann, Stick{.x = 1, .z = -1});
  test.tick(7 * 60);

  EXPECT_LT(world.get<Position>(bob).x, -4);  // he is stuck behind the first wall
  const std::vector<Entity> results = Query<With<matches::Finish>>(world).entities();
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(world.get<Winner>(results[0]).name, "ann");
}

}  // namespace
}  // namespace game
