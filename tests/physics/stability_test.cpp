// The ways in which physics engines are known to fail.
#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

using Stability = SandboxTest;

TEST(Towers, OneOfTwentyStandsWithoutSleepAlsoWhenItIsBuiltCarelessly) {
  for (const auto& [side, sloppiness] : {std::pair{1.F, 0.F}, {1.F, 0.04F}, {0.5F, 0.02F}}) {
    Sandbox sandbox;
    sandbox.sleepless();
    sandbox.floor();
    Random random(3);
    Entity top;
    Vec3 start;
    for (int level = 0; level < 20; ++level) {
      start = random_vector(random, sloppiness * side);
      start.y = (static_cast<float>(level) + 0.5F) * side;
      top = sandbox.body(box({side, side, side}), start, {},
                         axis_angle(up, random.uniform(0, 10 * sloppiness)));
    }
    sandbox.tick(1800);
    EXPECT_THAT(sandbox.at(top), IsNear(start, 0.05F)) << side << " " << sloppiness;
    EXPECT_LT(length(sandbox.rigid(top).velocity), 0.02F) << side << " " << sloppiness;
  }
}

TEST_F(Stability, ALightBoxBearsOneAHundredTimesAsHeavy) {
  sleepless();
  floor();
  const Entity light = body(box(), {0, 0.5F, 0});
  const Entity heavy = body(box(), {0.1F, 1.5F, 0}, {.mass = 100});
  body(box(), {0, 0.5F, 9});
  const Entity dropped = body(box(), {0.1F, 1.7F, 9}, {.mass = 100});
  const Entity left = body(box(), {7, 0.5F, 0});
  body(box(), {13, 0.5F, 0});
  const Entity slab = body(box({8, 1, 1}), {10, 2, 0}, {.mass = 200});
  tick(600);
  EXPECT_THAT(at(light), IsNear(Vec3{0, 0.5F, 0}, 0.02F));
  EXPECT_THAT(at(heavy), IsNear(Vec3{0.1F, 1.5F, 0}, 0.02F));
  EXPECT_THAT(at(dropped), IsNear(Vec3{0.1F, 1.5F, 9}, 0.1F));
  EXPECT_THAT(at(left), IsNear(Vec3{7, 0.5F, 0}, 0.03F));
  EXPECT_THAT(at(slab), IsNear(Vec3{10, 1.5F, 0}, 0.03F));
  EXPECT_LT(length(rigid(heavy).velocity), 0.01F);
}

TEST_F(Stability, AChainBearsAWeightAHundredTimesAsHeavyAsALink) {
  Entity last;
  for (int link = 0; link < 10; ++link) {
    const Entity next = body(box({1, 0.3F, 0.3F}), {static_cast<float>(link) + 0.5F, 0, 0},
                             {.mass = link == 9 ? 100.F : 1.F});
    world.add(next, Joint{.kind = JointKind::ball, .base = last, .anchor = {-0.5F, 0, 0}});
    last = next;
  }
  for (int step = 0; step < 600; ++step) {
    tick();
    ASSERT_LT(length(at(last)), 9.5F * 1.05F) << step;
    ASSERT_LT(at(last).y, 0.1F) << step;
  }
}

void expect_smooth_slide(Sandbox& sandbox, const Collider& collider, float height, const Quat& turn,
                         const Vec3& velocity) {
  const Entity body = sandbox.body(collider, {-7, height, -3}, {}, turn);
  sandbox.tick(10);
  sandbox.edit<RigidBody>(body, [&](RigidBody& rigid) { rigid.velocity = velocity; });
  for (int tick = 0; sandbox.at(body).x < 7 && tick < 400; ++tick) {
    sandbox.tick();
    ASSERT_NEAR(sandbox.at(body).y, height, 0.001) << tick;
    ASSERT_THAT(sandbox.rigid(body).velocity, IsNear(velocity, 0.03F)) << tick;
  }
  sandbox.world.destroy(body);
}

TEST_F(Stability, EveryShapeCrossesAMeshsInnerEdgesWithoutABump) {
  Collider ice = mesh(flat_terrain(30, 0.7F));
  ice.friction = 0;
  wall(ice);
  for (const Vec3& velocity : {Vec3{0.5F, 0, 0}, {2.5F, 0, 1}, {20, 0, 7}}) {
    SCOPED_TRACE(velocity.x);
    expect_smooth_slide(*this, box(), 0.5F, {}, velocity);
    expect_smooth_slide(*this, box({2, 0.2F, 0.4F}), 0.1F, axis_angle(up, 0.6F), velocity);
    expect_smooth_slide(*this, ball(), 0.5F, {}, velocity);
    expect_smooth_slide(*this, capsule(), 0.4F, about_z(90), velocity);
  }
}

TEST_F(Stability, ABoxCrossesTheSeamsOfAFloorOfBoxes) {
  for (int tile = -9; tile <= 9; ++tile) {
    wall(box({1, 1, 30}, 0), {static_cast<float>(tile), -0.5F, 0});
  }
  expect_smooth_slide(*this, box(), 0.5F, {}, {2, 0, 0});
  expect_smooth_slide(*this, box(), 0.5F, axis_angle(up, 0.3F), {15, 0, 2});
}

TEST(Seams, NeitherABoxNorABallCatchesOnTilesOfAnyKindAtALowTickRate) {
  std::vector<Vec3> slab = quad({-1, 0, -20}, {-1, 0, 20}, {1, 0, 20}, {1, 0, -20});
  for (const float x : {-1.F, 1.F}) {
    std::ranges::copy(quad({x, 0, -20}, {x, 0, 20}, {x, -1, 20}, {x, -1, -20}),
                      std::back_inserter(slab));
  }
  for (const ShapeKind kind : {ShapeKind::mesh, ShapeKind::hull, ShapeKind::box}) {
    SCOPED_TRACE(to_text(kind));
    Sandbox sandbox(1, Simd::best, 30);
    Collider tile = kind == ShapeKind::box ? Collider{.size = {2, 1, 40}, .centre = up / -2}
                                           : sandbox.from_file(kind, Model(slab).glb());
    tile.friction = 0;
    for (int place = -5; place <= 5; ++place) {
      sandbox.wall(tile, {static_cast<float>(2 * place), 0, 0});
    }
    expect_smooth_slide(sandbox, box(), 0.5F, {}, {10, 0, 1});
    expect_smooth_slide(sandbox, ball(), 0.5F, {}, {10, 0, 1});
  }
}

TEST_F(Stability, BodiesComeToRestOnHillsAndOnEachOtherWithNoneSunkIn) {
  const auto height = [](float x, float z) {
    return (0.06F * ((x * x) + (z * z))) + (0.3F * std::sin(2 * x) * std::cos(z));
  };
  wall(mesh(terrain(30, 0.8F, height)));
  Random random(4);
  const std::array shapes{box({1, 0.6F, 0.8F}), ball(), capsule(0.3F, 1.4F),
                          random_hull(random, 10), random_hull(random, 200)};
  std::vector<Entity> bodies;
  for (std::size_t index = 0; index < 60; ++index) {
    const Vec3 place =
        random_vector(random, 1.5F) + (up * (3 + (0.6F * static_cast<float>(index))));
    bodies.push_back(
        body(shapes[index % 5], place, {.angular_damping = 2}, random_rotation(random)));
  }
  tick(900);
  const CollisionWorld colliders(world);
  for (const Entity entity : bodies) {
    EXPECT_GT(at(entity).y, height(at(entity).x, at(entity).z));
    EXPECT_TRUE(rigid(entity).asleep);
    Collider shrunk = world.get<Collider>(entity);
    shrunk.size *= 0.97F;
    shrunk.radius -= 0.01F;
    shrunk.height -= 0.02F;
    EXPECT_THAT(colliders.overlap({shrunk, at(entity), turn(entity)}),
                testing::ElementsAre(entity));
  }
}

TEST_F(Stability, ACapsuleLiesStillAlongARailAndACompoundTableOnItsLegs) {
  floor();
  const Entity table = body({.shape = ShapeKind::compound}, {0, 1.2F, 0}, {.mass = 20});
  world.append(table, ColliderPart{.size = {2, 0.1F, 2}});
  for (const Vec3& leg : {Vec3{-1, 0, -1}, {-1, 0, 1}, {1, 0, -1}, {1, 0, 1}}) {
    world.append(table, ColliderPart{.shape = ShapeKind::capsule,
                                     .radius = 0.1F,
                                     .height = 1,
                                     .centre = (leg * 0.9F) - (up / 2)});
  }
  const Entity under = body(ball(0.3F), {0, 0.3F, 0});
  wall(capsule(0.2F, 6), {9, 1, -0.25F}, about_z(90));
  wall(capsule(0.2F, 6), {9, 1, 0.25F}, about_z(90));
  const Entity log_on_rails = body(capsule(0.3F, 2), {9, 1.6F, 0}, {}, about_z(90));
  tick(120);
  EXPECT_THAT(at(table), IsNear(Vec3{0, 1, 0}, 0.005F));
  EXPECT_THAT(at(under), IsNear(Vec3{0, 0.3F, 0}, 0.001F));
  EXPECT_THAT(at(log_on_rails), IsNear(Vec3{9, 1 + std::sqrt(0.1875F), 0}, 0.005F));
  EXPECT_TRUE(rigid(table).asleep && rigid(log_on_rails).asleep);
}

TEST(Bullets, NoneTunnelsThroughAThinWallOrOutOfARoom) {
  for (const bool meshed : {false, true}) {
    Sandbox sandbox;
    Random random(6);
    const Collider pane = meshed ? sandbox.mesh(flat_terrain(4, 2.5F)) : box({10.1F, 0.02F, 10.1F});
    for (const Vec3& side : {Vec3{1, 0, 0}, up, {0, 0, 1}, {-1, 0, 0}, -up, {0, 0, -1}}) {
      sandbox.wall(pane, side * 5, from_to_rotation(up, side));
    }
    std::array shapes{ball(0.02F), box({0.1F, 0.1F, 0.1F}), capsule(0.03F, 0.4F),
                      sandbox.random_hull(random, 8, 0.1F)};
    std::vector<Entity> shots;
    for (std::size_t index = 0; index < 60; ++index) {
      shapes[index % 4].restitution = 0.9F;
      const RigidBody fast{.velocity = random_vector(random, 500),
                           .angular_velocity = random_vector(random, 30)};
      shots.push_back(sandbox.body(shapes[index % 4], random_vector(random, 4), fast));
    }
    sandbox.tick(120);
    for (const Entity shot : shots) {
      EXPECT_TRUE(contains({{-5, -5, -5}, {5, 5, 5}}, sandbox.at(shot))) << meshed << shot.index();
    }
  }
}

TEST_F(Stability, ABulletHitsAThinDynamicPlateAndAnotherBulletAndMissesWhatItPasses) {
  weightless();
  const Entity plate = body(box({0.02F, 1, 1}), {7, 0, 0});
  const Entity shot = body(ball(0.02F), {}, {.velocity = {600, 0, 0}});
  const Entity east = body(ball(0.05F), {-3, 9, 0}, {.velocity = {400, 0, 0}});
  const Entity west = body(ball(0.05F), {3, 9, 0}, {.velocity = {-400, 0, 0}});
  wall(box(), {3, 20, 0}, about_z(45));
  const Entity grazing = body(ball(0.05F), {0, 20.77F, 0}, {.velocity = {300, 0, 0}});
  tick(3);
  EXPECT_NEAR(rigid(plate).velocity.x, 300, 1);
  EXPECT_LT(at(shot).x, at(plate).x);
  EXPECT_THAT(at(east), IsNear(Vec3{-0.05F, 9, 0}, 0.01F));
  EXPECT_THAT(at(west), IsNear(Vec3{0.05F, 9, 0}, 0.01F));
  EXPECT_EQ(rigid(grazing).velocity, (Vec3{300, 0, 0}));
}

TEST_F(Stability, ABodyThatIsStruckInMidStepStaysOnItsSideOfAWall) {
  weightless();
  wall(box({0.02F, 9, 9}), {2, 0, 0});
  const Entity struck = body(ball(0.1F), {1, 0, 0});
  body(ball(0.1F), {}, {.mass = 5, .velocity = {300, 0, 0}});
  body(box({0.02F, 9, 9}), {2, 20, 0}, {.kinematic = true});
  const Entity at_a_door = body(ball(0.1F), {1, 20, 0});
  body(ball(0.1F), {0, 20, 0}, {.mass = 5, .velocity = {300, 0, 0}});
  tick(30);
  EXPECT_LT(at(struck).x, 2);
  EXPECT_LT(at(at_a_door).x, 2);
}

TEST_F(Stability, ThousandsThatStartInOnePlacePartAtABoundedSpeed) {
  weightless();
  std::vector<Entity> bodies;
  bodies.reserve(2000);
  for (int index = 0; index < 2000; ++index) {
    bodies.push_back(body(index % 4 == 0 ? box() : ball(), {}));
  }
  tick(12);
  Aabb spread;
  for (const Entity entity : bodies) {
    spread = merge(spread, at(entity));
    ASSERT_LT(length(rigid(entity).velocity), 20);
  }
  EXPECT_GT(std::min({spread.size().x, spread.size().y, spread.size().z}), 0.5F);
  EXPECT_LT(length(spread.size()), 20);
  EXPECT_THAT(log, testing::IsEmpty());
}

TEST_F(Stability, ARaftBearsHundredsOfBodies) {
  floor();
  const Entity raft = body(box({30, 1, 30}), {0, 0.5F, 0}, {.mass = 500});
  std::vector<Entity> bodies;
  for (int index = 0; index < 196; ++index) {
    const auto [row, column] = std::div(index, 14);
    bodies.push_back(body(
        box(), {static_cast<float>((2 * row) - 13), 1.6F, static_cast<float>((2 * column) - 13)}));
  }
  tick(90);
  for (const Entity entity : bodies) {
    ASSERT_NEAR(at(entity).y, 1.5, 0.005);
  }
  EXPECT_TRUE(rigid(raft).asleep);
}

TEST_F(Stability, AStackStandsEightKilometresFromTheOrigin) {
  const Vec3 far{8000, 0, -8000};
  wall(mesh(flat_terrain(4, 2)), far);
  body(box(), far + (up * 0.6F));
  const Entity top = body(box(), far + (up * 1.7F), {}, axis_angle(up, 0.5F));
  tick(120);
  EXPECT_THAT(at(top), IsNear(far + (up * 1.5F), 0.01F));
  EXPECT_TRUE(rigid(top).asleep);
}

}  // namespace
}  // namespace orrery::test
