// Values that a system gives while the world runs. A scene's are in scenes_test.cpp.
#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float endless = std::numeric_limits<float>::infinity();

struct Mistake {
  std::function<void(Sandbox&, Entity)> make;
  const char* message;
};

template <class T>
Mistake giving(const T& value, const char* message) {
  return {[value](Sandbox& sandbox, Entity entity) { sandbox.world.add(entity, value); }, message};
}

std::vector<Mistake> mistakes() {
  return {giving(box({1, 0, 1}), "a part of the size is 0"),
          giving(box({1, -2, 1}), "a part of the size is -2"),
          giving(box({endless, 1, 1}), "a part of the size is inf"),
          giving(ball(not_a_number), "the radius is nan"),
          giving(capsule(1, 0), "the height is 0"),
          giving(box({1, 1, 1}, -1), "Collider.friction is -1"),
          giving(Collider{.shape = ShapeKind::hull}, "a hull needs an `asset`"),
          giving(Collider{.shape = ShapeKind::hull, .asset = "gone"}, "needs the asset 'gone'"),
          giving(Collider{.shape = ShapeKind::compound}, "a compound needs 1 to 256"),
          giving(RigidBody{.mass = 0}, "RigidBody.mass is 0"),
          giving(RigidBody{.mass = -1}, "RigidBody.mass is -1"),
          giving(RigidBody{.mass = endless}, "RigidBody.mass is inf"),
          giving(RigidBody{.velocity = {0, not_a_number, 0}}, "RigidBody.velocity is nan"),
          giving(RigidBody{.torque = {endless, 0, 0}}, "RigidBody.torque is inf"),
          giving(Position{{not_a_number, 0, 0}}, "the Position is nan"),
          giving(Position{{0, 1e30F, 0}}, "the Position is 1e+30"),
          giving(Rotation{{0, 0, 0, 0}}, "the length of the Rotation is 0"),
          giving(Scale{1, -1, 1}, "a part of the Scale is -1"),
          giving(Character{}, "both a Character and a RigidBody"),
          {[](Sandbox& in, Entity it) { in.world.set(it, in.mesh(flat_terrain(1, 1))); },
           "a mesh or a height field cannot be dynamic"}};
}

TEST(BadInput, ABodyWithAMistakeIsLeftOutAndNamedOnceAndHarmsNoOther) {
  for (const Mistake& mistake : mistakes()) {
    SCOPED_TRACE(mistake.message);
    Sandbox sandbox;
    sandbox.module.system<[](RigidBody& /*written*/) {}>("touch");
    sandbox.floor();
    const Entity under = sandbox.body(box(), {0, 0.5F, 0});
    const Entity bad = sandbox.body(box(), {0, 1.5F, 0});
    const Entity over = sandbox.body(box(), {0, 2.5F, 0});
    sandbox.world.create(Joint{.body = over, .base = bad});
    sandbox.tick(5);
    mistake.make(sandbox, bad);
    sandbox.tick(60);
    EXPECT_THAT(sandbox.log,
                testing::ElementsAre(testing::AllOf(testing::HasSubstr("entity " + to_text(bad)),
                                                    testing::HasSubstr(mistake.message))));
    EXPECT_THAT(sandbox.at(under), IsNear(Vec3{0, 0.5F, 0}, 0.01F));
    EXPECT_THAT(sandbox.at(over), IsNear(Vec3{0, 1.5F, 0}, 0.02F));
  }
}

using BadValues = SandboxTest;

TEST_F(BadValues, ABodyComesBackOnceItIsMended) {
  const Entity entity = body(box(), {}, {.mass = 0});
  tick(10);
  EXPECT_EQ(at(entity), Vec3{});
  world.set(entity, RigidBody{});
  tick(30);
  EXPECT_NEAR(rigid(entity).velocity.y, -g / 2, 1e-3);
}

TEST_F(BadValues, ABodyThatFliesOffIsLeftOutAtTheEdgeOfTheWorld) {
  floor();
  const Entity resting = body(box(), {0, 0.5F, 0});
  const Entity flung = body(ball(), {999'900, 0, 0}, {.velocity = {1e18F, 0, 0}});
  tick(60);
  EXPECT_NEAR(at(flung).x, 1e6, 20);
  EXPECT_THAT(log, testing::ElementsAre(testing::HasSubstr("entity " + to_text(flung))));
  EXPECT_THAT(at(resting), IsNear(Vec3{0, 0.5F, 0}, 0.001F));
}

TEST_F(BadValues, TheMostExtremeValuesThatAreAllowedLeaveEveryBodyFinite) {
  floor();
  Random random(31);
  const auto either = [&](float small, float large) { return random.chance(0.5F) ? small : large; };
  std::vector<Entity> bodies{Entity{}};
  for (int index = 0; index < 60; ++index) {
    Collider shape{.shape = static_cast<ShapeKind>(index % 3),
                   .size = {either(1e-4F, 1e6F), either(1e-4F, 1), either(1, 1e3F)},
                   .radius = either(1e-4F, 10),
                   .height = either(1e-4F, 1e6F),
                   .friction = either(0, 1e6F),
                   .restitution = either(0, 1)};
    const RigidBody wild{.mass = either(1e-6F, 1e12F),
                         .force = random_vector(random, 1e18F),
                         .torque = random_vector(random, 1e18F),
                         .gravity_scale = either(1, 1e6F),
                         .lock_position = {random.chance(0.3F)},
                         .lock_rotation = {random.chance(0.3F)}};
    bodies.push_back(body(shape, random_vector(random, 2), wild, random_rotation(random)));
    if (index % 4 == 0) {
      world.add(bodies.back(), Joint{.kind = static_cast<JointKind>(index % 5),
                                     .base = bodies[bodies.size() - 2],
                                     .anchor = random_vector(random, either(1, 1e6F)),
                                     .limited = index % 8 == 0,
                                     .motor_speed = 1000,
                                     .motor_force = either(0, endless)});
    }
  }
  tick(30);
  for (const Entity entity : std::span(bodies).subspan(1)) {
    EXPECT_LT(length(at(entity)), 1e7F);
    EXPECT_LT(length(rigid(entity).velocity) + length(rigid(entity).angular_velocity), 1201);
  }
}

TEST_F(BadValues, ABadJointCharacterOrGravityIsNamedAndDoesNothing) {
  const Entity entity = body(box(), {});
  const Entity limits = world.create(Joint{.body = entity, .limited = true, .low = 2, .high = 1});
  const Entity nothing = world.create(Joint{.body = entity, .base = limits});
  const Entity hero =
      world.create(Position{{9, 0, 0}}, capsule(), Character{.move = {not_a_number, 0, 0}});
  const Entity cube = world.create(Position{{20, 0, 0}}, box(), Character{});
  world.create(PhysicsSettings{.gravity = {0, endless, 0}});
  tick();
  const auto has_line = [](Entity about, const char* text) {
    return testing::Contains(
        testing::AllOf(testing::HasSubstr("entity " + to_text(about)), testing::HasSubstr(text)));
  };
  EXPECT_THAT(log, has_line(limits, "Joint.high is 1"));
  EXPECT_THAT(log, has_line(nothing, "which has no Collider and no RigidBody"));
  EXPECT_THAT(log, has_line(hero, "Character.move is nan"));
  EXPECT_THAT(log, has_line(cube, "a capsule or a sphere"));
  EXPECT_THAT(log, testing::Contains(testing::HasSubstr("gravity is inf")));
  EXPECT_NEAR(rigid(entity).velocity.y, -g * dt, 1e-5);
  EXPECT_EQ(at(hero), (Vec3{9, 0, 0}));
}

TEST_F(BadValues, ABodyIsGivenThePositionAndTheRotationThatItLacks) {
  floor();
  const Entity bare = world.create(RigidBody{.angular_velocity = up});
  tick(60);
  EXPECT_NEAR(at(bare).y, -g / 2, 0.03);
  EXPECT_NEAR(angle_between(turn(bare), Quat{}), 1, 1e-3);
}

}  // namespace
}  // namespace orrery::test
