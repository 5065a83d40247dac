#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

using Joints = SandboxTest;

float angle_about_z(const Quat& q) { return 2 * std::atan2(q.z, q.w); }

TEST_F(Joints, AFixedJointKeepsTwoBodiesAsTheyStood) {
  floor();
  const Entity first = body(box(), {0, 3, 0}, {.angular_velocity = {1, 2, 3}}, about_z(20));
  const Entity second = body(ball(), {1, 3.5F, 0.5F}, {.mass = 3}, axis_angle(up, 1));
  world.create(Joint{.body = second, .base = first});
  const auto offset = [&] { return inverse(turn(first)) * (at(second) - at(first)); };
  const auto twist = [&] { return inverse(turn(first)) * turn(second); };
  const auto [place, rotation] = std::pair(offset(), twist());
  tick(180);
  EXPECT_LT(at(first).y, 2);
  EXPECT_THAT(offset(), IsNear(place, 0.002F));
  EXPECT_LT(angle_between(twist(), rotation), 0.003F);
}

TEST_F(Joints, AHingeTurnsOnlyAboutItsAxisAndStopsAtEachLimit) {
  const Entity flap = body(box({2, 0.1F, 1}), {1, 0, 0}, {.angular_velocity = {5, 5, 0}});
  world.add(flap, Joint{.kind = JointKind::hinge,
                        .anchor = {-1, 0, 0},
                        .axis = {0, 0, 7},
                        .limited = true,
                        .low = -0.5F,
                        .high = 0.25F});
  tick(90);
  EXPECT_LT(angle_between(turn(flap), axis_angle({0, 0, 1}, -0.5F)), 0.003F);
  EXPECT_THAT(at(flap), IsNear(Vec3{std::cos(0.5F), -std::sin(0.5F), 0}, 0.003F));
  EXPECT_TRUE(rigid(flap).asleep);
  edit<RigidBody>(flap, [](RigidBody& own) { own.gravity_scale = -30; });
  for (int step = 0; step < 30; ++step) {
    tick();
    ASSERT_LT(angle_about_z(turn(flap)), 0.26F);
  }
  EXPECT_NEAR(angle_about_z(turn(flap)), 0.25, 0.01);
}

TEST_F(Joints, AHingeStopsAtALimitOfHalfATurnOrMore) {
  weightless();
  for (const float limit : {pi, 4.F}) {
    const Entity door = body(ball(), {0, 9 * limit, 0}, {.angular_velocity = {0, 0, 2}});
    world.add(door,
              Joint{.kind = JointKind::hinge, .axis = {0, 0, 1}, .limited = true, .high = limit});
    tick(200);
    EXPECT_NEAR(angle_about_z(turn(door)), limit, 0.01);
  }
}

TEST_F(Joints, AMotorReachesItsSpeedAtTheRateThatItsTorqueAllows) {
  weightless();
  const Entity arm = body(ball(0.1F), {2, 0, 0}, {.mass = 3});
  world.add(arm, Joint{.kind = JointKind::hinge,
                       .anchor = {-2, 0, 0},
                       .axis = {0, 0, 1},
                       .motor_speed = 2,
                       .motor_force = 12});
  const Entity spinner = body(ball(), {0, 9, 0});
  world.add(spinner, Joint{.kind = JointKind::ball, .motor_speed = -3, .motor_force = 100});
  tick(60);
  EXPECT_NEAR(rigid(arm).angular_velocity.z, 12 / (3 * 4.004), 0.01);
  tick(120);
  EXPECT_NEAR(rigid(arm).angular_velocity.z, 2, 1e-3);
  EXPECT_THAT(rigid(spinner).angular_velocity, IsNear(Vec3{0, -3, 0}, 1e-3F));
}

TEST_F(Joints, ASliderRunsAlongItsAxisAndItsMotorLiftsOnlyWhatItCan) {
  const auto lift = [&](float x, float force) {
    const Entity entity = body(box(), {x, 0, 0}, {.mass = 10, .angular_velocity = {1, 1, 1}});
    world.add(entity, Joint{.kind = JointKind::slider,
                            .axis = {3, 4, 0},
                            .limited = true,
                            .low = -1,
                            .high = 2,
                            .motor_speed = 1,
                            .motor_force = force});
    return entity;
  };
  const Entity strong = lift(0, 1000);
  const Entity weak = lift(10, 70);
  tick(60);
  EXPECT_THAT(at(strong), IsNear(Vec3{0.6F, 0.8F, 0}, 0.01F));
  EXPECT_NEAR(length(rigid(weak).velocity), (0.8 * g) - 7, 0.01);
  tick(120);
  EXPECT_THAT(at(strong), IsNear(Vec3{1.2F, 1.6F, 0}, 0.01F));
  EXPECT_THAT(at(weak), IsNear(Vec3{9.4F, -0.8F, 0}, 0.01F));
  EXPECT_LT(angle_between(turn(strong), Quat{}), 0.002F);
}

TEST_F(Joints, ARopeIsSlackUntilItsLengthAndAWinchHaulsItIn) {
  const Entity load = body(ball(), {0, -1, 0});
  const Entity rope =
      world.create(Joint{.kind = JointKind::distance, .body = load, .limited = true, .high = 3});
  tick(30);
  EXPECT_NEAR(rigid(load).velocity.y, -g / 2, 1e-3);
  tick(90);
  EXPECT_NEAR(at(load).y, -3, 0.002);
  edit<Joint>(rope, [](Joint& joint) {
    joint.motor_speed = -0.02F;
    joint.motor_force = 50;
  });
  tick(300);
  EXPECT_NEAR(at(load).y, -2.9, 0.005);
}

TEST_F(Joints, ABallJointKeepsToItsConeAndItsTwist) {
  const Entity limb = body(capsule(0.1F, 1), {0, 0.5F, 0},
                           {.velocity = {1, 0, 0.5F}, .angular_velocity = {0, 9, 0}});
  world.add(limb, Joint{.kind = JointKind::ball,
                        .anchor = {0, -0.5F, 0},
                        .limited = true,
                        .low = -0.2F,
                        .high = 0.2F,
                        .swing = 0.6F});
  for (int step = 0; step < 120; ++step) {
    tick();
    ASSERT_LT(angle_between(turn(limb) * up, up), 0.61F);
    ASSERT_LT(std::abs(2 * std::atan2(turn(limb).y, turn(limb).w)), 0.21F);
  }
  EXPECT_NEAR(angle_between(turn(limb) * up, up), 0.6, 0.01);
}

TEST_F(Joints, JoinedBodiesCollideOnlyIfTheJointSaysSo) {
  weightless();
  const Entity first = body(box(), {});
  const Entity second = body(box(), {0.5F, 0, 0});
  world.add(second, Joint{.kind = JointKind::slider, .base = first, .axis = {1, 0, 0}});
  tick(30);
  EXPECT_NEAR(at(second).x - at(first).x, 0.5, 1e-4);
  edit<Joint>(second, [](Joint& joint) { joint.collide = true; });
  tick(60);
  EXPECT_GT(at(second).x - at(first).x, 0.99F);
}

TEST_F(Joints, ASleeperFallsWhenItsJointOrItsBaseIsGoneOrSwitchedOff) {
  const std::array<std::function<void(Entity, Entity)>, 4> losses{
      [&](Entity /*joint*/, Entity base) { world.destroy(base); },
      [&](Entity joint, Entity /*base*/) { world.destroy(joint); },
      [&](Entity joint, Entity /*base*/) { world.set_enabled<Joint>(joint, false); },
      [&](Entity /*joint*/, Entity base) { world.add<Disabled>(base); }};
  for (const auto& lose : losses) {
    const Entity hook = body(ball(), {0, 5, 0});
    world.add(hook, Joint{});
    const Entity lamp = body(ball(), {});
    const Entity joint = world.create(
        Joint{.kind = JointKind::ball, .body = lamp, .base = hook, .anchor = {0, 5, 0}});
    tick(60);
    ASSERT_TRUE(rigid(lamp).asleep);
    lose(joint, hook);
    // What takes the dead entity's index is not its base.
    const Entity newcomer = wall(ball(), {0, 9, 0});
    tick(30);
    EXPECT_NEAR(rigid(lamp).velocity.y, -g / 2, 1e-3);
    for (const Entity entity : {hook, lamp, joint, newcomer}) {
      if (world.alive(entity)) {
        world.destroy(entity);
      }
    }
  }
  EXPECT_THAT(log, testing::IsEmpty());
}

TEST_F(Joints, ASleeperFollowsABaseThatIsMovedOrStartsToMove) {
  const Entity hook = wall(ball(), {0, 5, 0});
  const Entity crane = body(ball(), {9, 5, 0}, {.kinematic = true});
  const Entity first = body(ball(), {});
  const Entity second = body(ball(), {9, 0, 0});
  world.add(first, Joint{.base = hook});
  world.add(second, Joint{.base = crane});
  tick(60);
  ASSERT_TRUE(rigid(first).asleep && rigid(second).asleep);
  world.set(hook, Position{{0, 7, 0}});
  edit<RigidBody>(crane, [](RigidBody& own) { own.velocity = {0, 0, 0.02F}; });
  tick(300);
  EXPECT_THAT(at(first), IsNear(Vec3{0, 2, 0}, 0.002F));
  EXPECT_THAT(at(second), IsNear(Vec3{9, 0, 0.1F}, 0.002F));
}

TEST_F(Joints, ACartWithMotorisedWheelsDrivesInTwoDimensions) {
  floor(1);
  const RigidBody flat{.lock_position = {.z = true}, .lock_rotation = {.x = true, .y = true}};
  const Entity cart = body(box({3, 0.4F, 1}), {0, 0.6F, 0}, flat);
  for (const float x : {-1.F, 1.F}) {
    world.add(body(ball(), {x, 0.5F, 0}, flat), Joint{.kind = JointKind::hinge,
                                                      .base = cart,
                                                      .axis = {0, 0, 1},
                                                      .motor_speed = -6,
                                                      .motor_force = 3});
  }
  tick(180);
  EXPECT_THAT(rigid(cart).velocity, IsNear(Vec3{3, 0, 0}, 0.01F));
}

}  // namespace
}  // namespace orrery::test
