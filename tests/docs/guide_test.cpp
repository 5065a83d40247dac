// The code in the documentation, compiled and run.
#include <gtest/gtest.h>

#include "ecs_guide.inc"
#include "support/shipped.hpp"

namespace {

TEST(EcsGuide, TheBallMovesThreeMetres) { EXPECT_NEAR(after_one_second(), 3, 1e-5); }

class Battle : public testing::Test {
 protected:
  static Module battle() {
    Module module;
    module.use(install_battle);
    return module;
  }

  void run(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      schedule.tick();
    }
  }

  World world{{.tick_rate = 10}};
  JobPool pool{2};
  Schedule schedule{world, pool, battle()};
};

TEST_F(Battle, WalkersWalkAndFireWoundsOrKills) {
  const Entity tower = world.create(Position{}, Faction{"red"});
  const Entity victim = world.create(Position{}, Health{}, Burning{9}, Insured{});
  const Entity walker = world.create(Position{}, Velocity{}, Health{}, Burning{0.95F}, Highest{});
  world.append(walker, Waypoint{{0, 2, 0}});
  schedule.set_enabled("measure", true);
  run(40);
  EXPECT_FALSE(world.alive(victim));
  EXPECT_EQ(Query<const Corpse>(world).values<Corpse>().at(0).killer, tower);
  EXPECT_NEAR(world.get<Health>(walker).points, 60, 1e-3);
  EXPECT_NEAR(world.get<Highest>(walker).y, 2, 0.21);
  EXPECT_EQ(world.get<Score>(world.holder<Score>()).deaths, 1);
  EXPECT_GT(world.get<Score>(world.holder<Score>()).wounds, 3);
}

TEST_F(Battle, PacifyingEndsTheCombat) {
  const Entity entity = world.create(Health{}, Burning{9});
  pacify(schedule);
  run(5);
  EXPECT_EQ(world.get<Health>(entity).points, 100);
}

TEST_F(Battle, JobsCentreTheBodies) {
  Module module;
  module.system<centre>("centre");
  schedule.replace(module);
  run(1);
  world.create(Position{{2, 0, 0}});
  const Entity right = world.create(Position{{10, 0, 0}});
  run(1);
  EXPECT_EQ(world.get<Position>(right).x, 4);
}

TEST(SceneGuide, ItsSceneLoadsAndRuns) {
  const Application application = simulations::application();
  server::Simulation simulation(
      {
          "guide",
          "guide.toml",
#include "scene_guide.inc"
      },
      application.modules, {.built_in_scenes = application.scenes});
  test::run_ticks(simulation, 10);
  // Seven mills with their blades, the sub-scene's entity, and its movers.
  EXPECT_EQ(simulation.world().size(), 14U + 1 + 20);
}

}  // namespace
