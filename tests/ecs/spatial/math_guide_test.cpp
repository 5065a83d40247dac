// Runs the example in docs/math.md.
#include <gtest/gtest.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/schedule.hpp>

namespace orrery::test::math_guide {
namespace {

#include "math_guide.inc"

TEST(MathGuide, TheWalkerFacesItsGoalAndStopsShortOfTheWall) {
  World world;
  const Entity free = world.create(Position{}, Rotation{}, Walker{.goal = {-2, 0, 0}});
  const Entity blocked = world.create(Position{}, Rotation{}, Walker{.goal = {9, 0, 0}});
  Module module;
  module.system<walk>("walk");
  JobPool pool(1);
  Schedule schedule(world, pool, module);
  for (int tick = 0; tick < 200; ++tick) {
    schedule.tick();
  }
  EXPECT_EQ(world.get<Position>(free), (Vec3{-2, 0, 0}));
  EXPECT_LT(angle_between(world.get<Rotation>(free), axis_angle(up, -pi / 2)), 1e-5);
  EXPECT_LT(distance(world.get<Position>(blocked), {3.5F, 0, 0}), 1e-5);
}

}  // namespace
}  // namespace orrery::test::math_guide
