// Motions whose answers are known from mechanics.
#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

using ClosedForms = SandboxTest;

TEST_F(ClosedForms, AProjectileFollowsItsParabola) {
  const Entity shot = body(ball(), {}, {.velocity = {3, 10, -1}});
  const Entity feather = body(ball(), {0, 0, 9}, {.gravity_scale = 0.25F});
  tick(120);
  EXPECT_THAT(rigid(shot).velocity, IsNear(Vec3{3, 10 - (2 * g), -1}, 1e-3F));
  // Each sub-step takes the speed at its end, which is half a sub-step of gravity too much.
  EXPECT_THAT(at(shot), IsNear(Vec3{6, 20 - (2 * g) - (g * dt / 6), -2}, 1e-3F));
  EXPECT_NEAR(rigid(feather).velocity.y, -g / 2, 1e-3);
}

TEST_F(ClosedForms, ForcesAndImpulsesActForOneStepByMassAndInertia) {
  weightless();
  RigidBody pushed{.mass = 4, .force = {120, 0, 0}, .torque = {0, 60, 0}};
  pushed.add_impulse_at({0, 2, 0}, {0.5F, 0, 0});
  const Entity slab = body(box({1, 2, 3}), {}, pushed);
  tick();
  EXPECT_THAT(rigid(slab).velocity, IsNear(Vec3{0.5F, 0.5F, 0}, 1e-5F));
  EXPECT_THAT(rigid(slab).angular_velocity, IsNear(Vec3{0, 12.F / 40, 12.F / 20}, 1e-4F));
  tick(9);
  EXPECT_THAT(rigid(slab).velocity, IsNear(Vec3{0.5F, 0.5F, 0}, 1e-5F));
}

TEST_F(ClosedForms, EachShapeHasTheInertiaOfItsSolid) {
  weightless();
  const RigidBody twisted{.angular_impulse = {0.1F, 0.1F, 0}};
  const Entity sphere = body(ball(2), {}, twisted);
  const Entity pill = body(capsule(1, 4), {10, 0, 0}, twisted);
  const Collider octahedron =
      from_file(ShapeKind::hull,
                cloud({{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}));
  const Entity gem = body(octahedron, {20, 0, 0}, twisted);
  const Entity dumbbell = body({.shape = ShapeKind::compound}, {30, 0, 0}, twisted);
  world.append(dumbbell, ColliderPart{.centre = {1, 0, 0}});
  world.append(dumbbell, ColliderPart{.centre = {5, 0, 0}});
  tick();
  const auto inertia = [&](Entity entity) {
    return Vec3{0.1F / rigid(entity).angular_velocity.x, 0.1F / rigid(entity).angular_velocity.y,
                0};
  };
  EXPECT_THAT(inertia(sphere), IsNear(Vec3{1.6F, 1.6F, 0}, 1e-3F));
  // Three fifths of it are a cylinder, and two fifths two half balls.
  EXPECT_THAT(inertia(pill), IsNear(Vec3{(0.6F * 7 / 12) + (0.4F * 2.15F), 0.46F, 0}, 1e-3F));
  EXPECT_THAT(inertia(gem), IsNear(Vec3{0.2F, 0.2F, 0}, 1e-3F));
  EXPECT_THAT(inertia(dumbbell), IsNear(Vec3{1.F / 6, 4 + (1.F / 6), 0}, 1e-3F));
  world.set(dumbbell, RigidBody{.angular_velocity = up});
  tick(60);
  EXPECT_THAT(CollisionWorld(world).centre_of_mass(dumbbell), IsNear(Vec3{33, 0, 0}, 1e-3F));
  EXPECT_GT(distance(at(dumbbell), {30, 0, 0}), 0.5F);
}

TEST_F(ClosedForms, DampingIsExponentialAndASpinTurnsByItsAngle) {
  weightless();
  const Entity damped = body(
      ball(), {},
      {.velocity = {8, 0, 0}, .angular_velocity = {0, 4, 0}, .damping = 2, .angular_damping = 1});
  const Entity top = body(box(), {0, 9, 0}, {.angular_velocity = {0, 20, 0}});
  tick(60);
  EXPECT_NEAR(rigid(damped).velocity.x, 8 * std::exp(-2), 1e-3);
  EXPECT_NEAR(rigid(damped).angular_velocity.y, 4 * std::exp(-1), 1e-3);
  EXPECT_LT(angle_between(turn(top), axis_angle(up, 20)), 1e-3F);
}

// The speed down a slope after two seconds, from rest.
float speed_down(float degrees, const Collider& collider, float slope_friction) {
  Sandbox box_world;
  const Quat tilt = about_z(-degrees);
  box_world.wall(box({200, 1, 20}, slope_friction), tilt * Vec3{0, -0.5F, 0}, tilt);
  const Entity body = box_world.body(collider, tilt * Vec3{0, 0.5F, 0}, {}, tilt);
  box_world.tick(120);
  EXPECT_NEAR(dot(box_world.at(body), tilt * up), 0.5, 0.002);
  return dot(box_world.rigid(body).velocity, tilt * Vec3{1, 0, 0});
}

TEST(Slopes, ABoxSlidesAgainstTheGeometricMeanOfTheFrictions) {
  const float angle = to_radians(30);
  EXPECT_NEAR(speed_down(30, box({1, 1, 1}, 0.1F), 0.9F),
              2 * g * (std::sin(angle) - (0.3F * std::cos(angle))), 0.03);
  EXPECT_NEAR(speed_down(30, box({1, 1, 1}, 0), 1), 2 * g * std::sin(angle), 0.01);
}

TEST(Slopes, ABoxHoldsBelowTheAngleOfFrictionAndSlipsAboveIt) {
  EXPECT_NEAR(speed_down(25, box(), 0.5F), 0, 1e-3);
  EXPECT_GT(speed_down(28, box(), 0.5F), 0.4F);
}

TEST(Slopes, ABallRollsAtFiveSeventhsOfTheAcceleration) {
  EXPECT_NEAR(speed_down(20, ball(), 0.5F), 2 * g * std::sin(to_radians(20)) * 5 / 7, 0.02);
}

TEST_F(ClosedForms, AThrownBallRollsOnAtFiveSeventhsAndASlidingBoxStopsWhereItShould) {
  floor();
  const Entity bowled = body(ball(), {0, 0.5F, 0}, {.velocity = {7, 0, 0}});
  const Entity slid = body(box(), {0, 0.5F, 5}, {.velocity = {3, 0, 4}});
  const Entity spun = body(box(), {0, 0.5F, -5}, {.angular_velocity = {0, 5, 0}});
  tick(120);
  EXPECT_NEAR(rigid(bowled).velocity.x, 5, 0.01);
  EXPECT_NEAR(rigid(bowled).angular_velocity.z, -10, 0.02);
  EXPECT_THAT(at(slid), IsNear(Vec3{0, 0.5F, 5} + (Vec3{0.6F, 0, 0.8F} * (25 / g)), 0.03F));
  EXPECT_EQ(rigid(spun).angular_velocity, Vec3{});
}

TEST(Bounces, EachIsAsHighAsTheSquareOfTheLargerRestitutionSays) {
  for (const float restitution : {0.5F, 0.8F, 1.F}) {
    for (Collider collider : {ball(), box()}) {
      Sandbox sandbox;
      sandbox.wall({.size = {9, 1, 9}, .restitution = 0.3F}, {0, -0.5F, 0});
      collider.restitution = restitution;
      const Entity body = sandbox.body(collider, {0, 4.5F, 0});
      float expected = 4;
      for (int bounce = 0; bounce < 3; ++bounce) {
        for (const float sign : {-1.F, 1.F}) {
          for (int limit = 0; limit < 200 && sign * sandbox.rigid(body).velocity.y >= 0; ++limit) {
            sandbox.tick();
          }
        }
        expected *= restitution * restitution;
        EXPECT_NEAR(sandbox.at(body).y - 0.5F, expected, 0.01 + (0.03 * expected))
            << to_text(collider.shape) << " " << restitution << " " << bounce;
      }
    }
  }
}

TEST_F(ClosedForms, AnElasticCollisionSharesOutTheSpeedByMass) {
  weightless();
  const Entity light = body(ball(0.5F, 1), {-3, 0, 0}, {.velocity = {4, 0, 0}});
  const Entity heavy = body(ball(0.5F, 1), {}, {.mass = 3});
  tick(60);
  EXPECT_THAT(rigid(light).velocity, IsNear(Vec3{-2, 0, 0}, 1e-3F));
  EXPECT_THAT(rigid(heavy).velocity, IsNear(Vec3{2, 0, 0}, 1e-3F));
}

TEST_F(ClosedForms, ACloudOfBodiesKeepsItsMomentumAndGainsNoEnergy) {
  weightless();
  Random random(5);
  std::vector<Entity> bodies;
  for (int index = 0; index < 40; ++index) {
    const Vec3 place =
        normalize(random_vector(random, 1)) * (4 + (0.4F * static_cast<float>(index)));
    const RigidBody start{.mass = random.uniform(1, 9),
                          .velocity = Vec3{1, 0, 0} - place + cross(up, place) / 20};
    bodies.push_back(body(index % 2 == 0 ? box() : ball(), place, start, random_rotation(random)));
  }
  struct Totals {
    Vec3 linear;
    Vec3 angular;
    float energy = 0;
  };
  const auto totals = [&] {
    Totals sum;
    for (const Entity entity : bodies) {
      const RigidBody& own = rigid(entity);
      const bool cube = world.get<Collider>(entity).shape == ShapeKind::box;
      const Vec3 spin = own.angular_velocity * (own.mass * (cube ? 1.F / 6 : 0.1F));
      sum.linear += own.velocity * own.mass;
      sum.angular += cross(at(entity), own.velocity * own.mass) + spin;
      sum.energy += (own.mass * length_squared(own.velocity)) + dot(spin, own.angular_velocity);
    }
    return sum;
  };
  const Totals before = totals();
  tick(120);
  EXPECT_THAT(totals().linear, IsNear(before.linear, 0.01F));
  // Contacts keep their arms for a whole step, in which these bodies move by a third of their size.
  EXPECT_THAT(totals().angular, IsNear(before.angular, 0.03F * length(before.angular)));
  EXPECT_LT(totals().energy, before.energy / 2);
}

TEST(Pendulums, ThePeriodIsThatOfAPhysicalPendulumForEachKindOfJoint) {
  for (const JointKind kind : {JointKind::ball, JointKind::hinge, JointKind::distance}) {
    Sandbox sandbox;
    sandbox.sleepless();
    const Quat start = about_z(10);
    const Entity bob = sandbox.body(ball(0.1F), start * Vec3{0, -2, 0}, {}, start);
    const bool rod = kind == JointKind::distance;
    sandbox.world.add(bob,
                      Joint{.kind = kind, .anchor = {0, rod ? 0.F : 2.F, 0}, .axis = {0, 0, 1}});
    std::vector<float> crossings;
    float widest = 0;
    for (int tick = 1; tick <= 900; ++tick) {
      const float before = sandbox.at(bob).x;
      sandbox.tick();
      const float now = sandbox.at(bob).x;
      widest = tick > 700 ? std::max(widest, now) : 0;
      if (before > 0 && now <= 0) {
        crossings.push_back((static_cast<float>(tick) + (now / (before - now))) * dt);
      }
      ASSERT_NEAR(length(sandbox.at(bob)), 2, 1e-3);
    }
    const double length = 2 + (rod ? 0 : 0.4 * 0.01 / 2);
    const double period = 2 * pi * std::sqrt(length / g) * (1 + (std::pow(to_radians(10), 2) / 16));
    ASSERT_GE(crossings.size(), 5U);
    EXPECT_NEAR((crossings[4] - crossings[0]) / 4, period, 0.002 * period) << to_text(kind);
    EXPECT_GT(widest, 0.97F * 2 * std::sin(to_radians(10))) << to_text(kind);
  }
}

TEST_F(ClosedForms, LockedAxesKeepAGameInItsPlane) {
  wall(box({40, 1, 40}), {0, -0.5F, 0}, axis_angle({1, 0, 0}, 0.2F));
  Random random(2);
  std::vector<Entity> bodies;
  for (int index = 0; index < 12; ++index) {
    const Vec3 place{random.uniform(-1, 1), 1 + (1.9F * static_cast<float>(index)), 0};
    bodies.push_back(body(index % 2 == 0 ? box() : capsule(), place,
                          {.velocity = {0, 0, 1},
                           .lock_position = {.z = true},
                           .lock_rotation = {.x = true, .y = true}}));
  }
  tick(300);
  for (const Entity entity : bodies) {
    EXPECT_EQ(at(entity).z, 0);
    EXPECT_EQ(turn(entity).x, 0);
    EXPECT_EQ(turn(entity).y, 0);
    EXPECT_GT(at(entity).y, 0.35F);
    EXPECT_LT(at(entity).y, 6);
  }
  EXPECT_TRUE(std::ranges::any_of(bodies, [&](Entity one) { return turn(one).w < 0.9F; }));
}

TEST_F(ClosedForms, AKinematicBodyKeepsItsVelocityAndCarriesWhatLiesOnIt) {
  const Entity lift =
      body(box({9, 1, 9}), {0, -0.5F, 0}, {.velocity = {1, 0.5F, 0}, .kinematic = true});
  const Entity load = body(box(), {0, 0.5F, 0}, {.mass = 1000});
  wall(box(), {3, 0, 3});
  tick(240);
  EXPECT_THAT(at(lift), IsNear(Vec3{4, 1.5F, 0}, 1e-3F));
  EXPECT_THAT(rigid(load).velocity, IsNear(Vec3{1, 0.5F, 0}, 1e-3F));
  EXPECT_NEAR(at(load).y, 2.5, 0.005);
}

TEST_F(ClosedForms, AKinematicDoorTurnsAboutItsPosition) {
  const Entity door =
      body({.centre = {2, 0, 0}}, {1, 0, 0}, {.angular_velocity = up * pi, .kinematic = true});
  tick(60);
  EXPECT_EQ(at(door), (Vec3{1, 0, 0}));
  EXPECT_EQ(CollisionWorld(world).closest(Vec3{-1, 0, 0}, 0).entity, door);
}

TEST(TickRates, ABodyFallsAndRestsAlikeAtEach) {
  for (const unsigned rate : {10U, 20U, 128U}) {
    Sandbox sandbox(1, Simd::best, rate);
    sandbox.floor();
    const Entity low = sandbox.body(box(), {0, 6, 0});
    const Entity high = sandbox.body(box(), {0.2F, 8, 0});
    sandbox.tick(static_cast<int>(rate));
    EXPECT_NEAR(sandbox.at(low).y, 6 - (g / 2), 0.025) << rate;
    sandbox.tick(static_cast<int>(3 * rate));
    EXPECT_NEAR(sandbox.at(high).y, 1.5, 0.005) << rate;
    EXPECT_TRUE(sandbox.rigid(high).asleep) << rate;
  }
}

}  // namespace
}  // namespace orrery::test
