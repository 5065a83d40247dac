#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

class Characters : public SandboxTest {
 protected:
  /// Its Position is at its feet, which keep 1 cm off the ground.
  void enter(const Vec3& feet) {
    Collider shape = capsule();
    shape.centre.y = 0.9F;
    if (world.alive(hero)) {
      world.destroy(hero);
    }
    hero = world.create(Position{feet + (up * 0.05F)}, shape, Character{});
    tick(20);
  }
  void walk(const Vec3& velocity, int ticks) {
    edit<Character>(hero, [&](Character& own) { own.move = velocity; });
    tick(ticks);
  }
  void jump(float speed) {
    edit<Character>(hero, [&](Character& own) { own.jump = speed; });
  }
  /// It rises along +X from the origin.
  void ramp(float degrees, float z = 0) {
    wall(box({40, 1, 8}), (about_z(degrees) * Vec3{20, -0.5F, 0}) + Vec3{0, 0, z},
         about_z(degrees));
  }
  [[nodiscard]] const Character& state() const { return world.get<Character>(hero); }
  [[nodiscard]] Vec3 feet() const { return at(hero) - (up * 0.01F); }

  Entity hero;
};

TEST_F(Characters, OneWalksAtItsSpeedAndSlidesAlongAWall) {
  const Entity ground = floor();
  wall(box({1, 3, 40}), {3.5F, 1.5F, 0});
  enter({});
  EXPECT_EQ(state().ground, ground);
  walk({4, 9, 3}, 30);
  EXPECT_THAT(feet(), IsNear(Vec3{2, 0, 1.5F}, 1e-3F));
  tick(90);
  EXPECT_THAT(feet(), IsNear(Vec3{2.59F, 0, 6}, 1e-3F));
  EXPECT_THAT(state().velocity, IsNear(Vec3{0, 0, 3}, 1e-2F));
}

TEST_F(Characters, OneCrossesTheInnerEdgesOfAFloorAndAWallWithoutABump) {
  const Collider sheet = mesh(flat_terrain(40, 0.5F));
  wall(sheet);
  wall(sheet, {0, 0, 2}, axis_angle({1, 0, 0}, pi / 2));
  enter({-8, 0, -3});
  for (int step = 1; step <= 240; ++step) {
    walk({3, 0, 2}, 1);
    ASSERT_NEAR(feet().y, 0, 3e-4) << step;
    ASSERT_NEAR(state().velocity.x, 3, 0.1) << step;
    ASSERT_TRUE(state().ground) << step;
  }
  EXPECT_THAT(feet(), IsNear(Vec3{4, 0, 1.59F}, 0.03F));
}

TEST_F(Characters, OneThatPushesIntoAnAcuteCornerStaysStill) {
  floor();
  float z = -60;
  for (const float degrees : {5.F, 15.F, 40.F}) {
    for (const float lean : {0.F, 0.3F, -0.3F}) {
      z += 14;
      for (const float side : {-1.F, 1.F}) {
        const Quat facing =
            axis_angle(up, side * to_radians(degrees)) * axis_angle({1, 0, 0}, side * lean);
        wall(box({12, 6, 0.2F}), Vec3{0, 0, z} + (facing * Vec3{-6, 0, 0}), facing);
      }
      enter({degrees < 10 ? -13.F : -5.F, 0, z + 0.05F});
      walk({5, 0, 0.2F}, 200);
      const Vec3 wedged = feet();
      EXPECT_NEAR(wedged.y, 0, 1e-3) << degrees << " " << lean;
      EXPECT_LT(wedged.x, 0) << degrees << " " << lean;
      for (int step = 0; step < 60; ++step) {
        tick();
        ASSERT_THAT(feet(), IsNear(wedged, 1e-5F)) << degrees << " " << lean;
        ASSERT_TRUE(state().ground);
      }
      walk({-5, 0, 0}, 6);
      EXPECT_NEAR(feet().x, wedged.x - 0.5F, 0.01);
    }
  }
}

TEST_F(Characters, OneGoesUpAndDownStairsOnTheGroundAtAnySpeed) {
  floor();
  std::vector<Vec3> stairs;
  for (int step = 0; step < 6; ++step) {
    const float x = 1 + (0.35F * static_cast<float>(step));
    const float y = 0.3F * static_cast<float>(step + 1);
    wall(box({9, 0.3F, 4}), {x + 4.5F, y - 0.15F, 0});
    std::ranges::copy(quad({x, y - 0.3F, 8}, {x, y - 0.3F, 12}, {x, y, 12}, {x, y, 8}),
                      std::back_inserter(stairs));
    const float end = step == 5 ? 9 : x + 0.35F;
    std::ranges::copy(quad({x, y, 8}, {x, y, 12}, {end, y, 12}, {end, y, 8}),
                      std::back_inserter(stairs));
  }
  wall(mesh(stairs));
  for (const float z : {0.F, 10.F}) {
    for (const float speed : {0.5F, 3.F, 8.F}) {
      enter({0, 0, z});
      for (const float way : {1.F, -1.F}) {
        for (int step = 0; step < static_cast<int>(240 / speed); ++step) {
          walk({way * speed, 0, 0}, 1);
          ASSERT_TRUE(state().ground) << z << " " << speed << " " << feet().x;
        }
        EXPECT_THAT(feet(), IsNear(way > 0 ? Vec3{4, 1.8F, z} : Vec3{0, 0, z}, 0.15F)) << speed;
      }
    }
  }
}

TEST_F(Characters, OneIsStoppedByAStepThatIsTooHighOrHasTooLittleHeadroom) {
  floor();
  wall(box({4, 0.38F, 4}), {3, 0.19F, 0});
  wall(box({4, 0.3F, 4}), {3, 0.15F, 10});
  wall(box({8, 1, 4}), {3, 2.5F, 10});
  enter({});
  walk({3, 0, 0}, 120);
  EXPECT_THAT(feet(), IsNear(Vec3{0.59F, 0, 0}, 0.01F));
  enter({0, 0, 10});
  walk({3, 0, 0}, 120);
  EXPECT_LT(feet().x, 1);
}

TEST_F(Characters, OneKeepsToAGentleSlopeAndDoesNotCreepDownIt) {
  floor();
  ramp(45);
  enter({-1, 0, 0});
  walk({4, 0, 0}, 120);
  EXPECT_NEAR(feet().x, 7, 0.01);
  const Vec3 stopped = feet();
  walk({}, 120);
  EXPECT_THAT(feet(), IsNear(stopped, 1e-4F));
  EXPECT_THAT(state().ground_normal, IsNear(about_z(45) * up, 1e-3F));
  for (int step = 0; step < 60; ++step) {
    walk({-9, 0, 0}, 1);
    ASSERT_TRUE(state().ground);
  }
  EXPECT_THAT(feet(), IsNear(Vec3{-2, 0, 0}, 0.01F));
}

TEST_F(Characters, OneCannotWalkOrHopUpASteepSlopeAndSlidesDownIt) {
  floor();
  ramp(55);
  enter({-1, 0, 0});
  for (int step = 0; step < 120; ++step) {
    walk({4, 0, 1}, 1);
    ASSERT_NEAR(feet().y, 0, 1e-3);
    ASSERT_TRUE(state().ground);
  }
  EXPECT_NEAR(feet().z, 2, 0.01);
  for (int step = 0; step < 300; ++step) {
    jump(3);
    walk({4, 0, 0}, 1);
    ASSERT_LT(feet().y, 0.5F);
  }
  enter({3, 5, 0});
  EXPECT_FALSE(state().ground);
  tick(100);
  EXPECT_NEAR(feet().y, 0, 0.005);
}

TEST_F(Characters, AJumpIsAsHighAsItsSpeedSaysAndOnlyFromTheGround) {
  floor();
  wall(box({4, 1, 4}), {10, 2.8F, 0});
  for (const auto& [x, expected] : {std::pair{0.F, 36 / (2 * g)}, {10.F, 0.48F}}) {
    enter({x, 0, 0});
    float highest = 0;
    for (int step = 0; step < 90; ++step) {
      jump(step < 10 ? 6 : 0);
      tick();
      highest = std::max(highest, feet().y);
    }
    EXPECT_NEAR(highest, expected, 0.003);
    EXPECT_TRUE(state().ground);
  }
}

TEST_F(Characters, OneFallsOffALedgeAndDoesNotTunnelHoweverFast) {
  wall(box({4, 1, 4}), {0, 999.5F, 0});
  wall(mesh(flat_terrain(2, 50)));
  enter({0, 1000, 0});
  walk({3, 0, 0}, 70);
  EXPECT_FALSE(state().ground);
  walk({}, 1000);
  EXPECT_THAT(feet(), IsNear(Vec3{3.5F, 0, 0}, 0.01F));
}

TEST_F(Characters, OneRidesAPlatformThatMovesTurnsOrIsWrittenAndKeepsItsSpeedInAJump) {
  const Entity platform = body(box({9, 1, 9}), {0, -0.5F, 0}, {.kinematic = true});
  enter({3, 0, 0});
  for (const Vec3& velocity : {Vec3{2, 3, 0}, {0, -6, 1}}) {
    edit<RigidBody>(platform, [&](RigidBody& own) {
      own.velocity = velocity;
      own.angular_velocity.y = 1;
    });
    tick(60);
    EXPECT_THAT(feet(), IsNear(at(platform) + (turn(platform) * Vec3{3, 0.5F, 0}), 0.01F));
    EXPECT_EQ(state().ground, platform);
  }
  world.remove<RigidBody>(platform);
  const Vec3 offset = feet() - at(platform);
  for (int step = 0; step < 90; ++step) {
    jump(step == 10 ? 4 : 0);
    world.set(platform, Position{at(platform) + Vec3{0.05F, 0, 0}});
    tick();
  }
  EXPECT_THAT(feet() - at(platform), IsNear(offset, 0.01F));
}

TEST_F(Characters, OnePushesALightCrateAndNotAHeavyOneAndIsPushedByAWall) {
  floor();
  const Entity light = body(box(), {2, 0.5F, 0}, {.mass = 20});
  const Entity heavy = body(box(), {2, 0.5F, 10}, {.mass = 200});
  const Entity press = body(box({1, 4, 4}), {-2, 2, 20}, {.kinematic = true});
  enter({});
  tick(30);
  walk({2, 0, 0}, 180);
  EXPECT_GT(at(light).x, 6);
  EXPECT_NEAR(at(light).x - feet().x, 0.91, 0.1);
  enter({0, 0, 10});
  walk({2, 0, 0}, 180);
  EXPECT_NEAR(at(heavy).x, 2, 0.02);
  enter({0, 0, 20});
  edit<RigidBody>(press, [](RigidBody& own) { own.velocity.x = 2; });
  tick(120);
  EXPECT_THAT(feet(), IsNear(Vec3{2.91F, 0, 20}, 0.01F));
}

TEST_F(Characters, ThoseThatStartAtOnePointInAMeshFloorStepApartAndStandOnIt) {
  wall(mesh(flat_terrain(8, 2)));
  const std::vector<Entity> crowd = world.create_many(2, Position{}, capsule(), Character{});
  tick(60);
  for (const Entity entity : crowd) {
    EXPECT_NEAR(at(entity).y, 0.91, 1e-3);
    EXPECT_LT(length(at(entity)), 2);
  }
  EXPECT_GE(distance(at(crowd[0]), at(crowd[1])), 0.8F);
}

TEST_F(Characters, OneIsNotFlungByATeleportOfItselfOrOfItsGround) {
  const Entity platform =
      body(box({9, 1, 9}), {0, -0.5F, 0}, {.velocity = {5, 0, 0}, .kinematic = true});
  enter({});
  world.set(hero, Position{{0, 50, 0}});
  tick(30);
  EXPECT_EQ(feet().x, 0);
  world.remove<RigidBody>(platform);
  enter({4, 0, 0});
  world.set(platform, Position{at(platform) + Vec3{3, 0, 0}});
  jump(4);
  tick(30);
  EXPECT_NEAR(feet().x, 7, 0.01);
}

TEST_F(Characters, TheyStopEachOtherAndBodiesAndComeOutOfWhatTheyStartIn) {
  floor();
  const Entity other =
      world.create(Position{{3, 0.5F, 0}}, capsule(), Character{.move = {-2, 0, 0}});
  enter({});
  walk({2, 0, 0}, 120);
  EXPECT_NEAR(at(other).y, 0.91, 1e-3);
  EXPECT_NEAR(at(other).x - feet().x, 0.8, 0.08);
  walk({}, 1);
  world.destroy(other);
  const Entity thrown = body(ball(0.2F), feet() + Vec3{-2, 1.2F, 0}, {.velocity = {20, 0, 0}});
  tick(30);
  EXPECT_LT(at(thrown).x, feet().x);
}

}  // namespace
}  // namespace orrery::test
