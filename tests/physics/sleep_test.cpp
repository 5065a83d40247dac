#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

class Sleep : public SandboxTest {
 protected:
  void SetUp() override {
    floor();
    bystander = body(box(), {20, 0.5F, 0});
  }

  /// Two boxes on a support whose top is at y = 1. Returns the upper one, asleep.
  Entity stack_on_support() {
    body(box(), {0, 1.5F, 0});
    const Entity top = body(box(), {0, 2.5F, 0});
    tick(60);
    EXPECT_TRUE(rigid(top).asleep);
    return top;
  }

  Entity bystander;
};

enum class Support : std::uint8_t { fixed, kinematic, dynamic };
using Loss = void (*)(World&, Entity);

class LostSupport : public Sleep, public testing::WithParamInterface<Support> {};

TEST_P(LostSupport, ASleeperWakesAndFallsHoweverItGoes) {
  const std::array<Loss, 7> losses{
      [](World& in, Entity it) { in.destroy(it); },
      [](World& in, Entity it) { in.set(it, Position{{-30, 0.5F, 0}}); },
      [](World& in, Entity it) { in.add<Disabled>(it); },
      [](World& in, Entity it) { in.remove<Collider>(it); },
      [](World& in, Entity it) { in.set_enabled<Collider>(it, false); },
      [](World& in, Entity it) { in.set(it, Collider{.mask = 0}); },
      [](World& in, Entity it) { in.set(it, Collider{.trigger = true}); }};
  for (std::size_t index = 0; index < losses.size(); ++index) {
    const Entity support = wall(box(), {0, 0.5F, 0});
    if (GetParam() != Support::fixed) {
      world.add(support, RigidBody{.kinematic = GetParam() == Support::kinematic});
    }
    const Entity top = stack_on_support();
    losses[index](world, support);
    tick();
    EXPECT_FALSE(rigid(top).asleep) << index;
    EXPECT_TRUE(rigid(bystander).asleep) << index;
    tick(60);
    EXPECT_NEAR(at(top).y, 1.5, 0.005) << index;
    for (const Entity entity : Query<const Position, Including<Disabled>>(world).entities()) {
      if (entity != bystander && world.get<Position>(entity) != Vec3{0, -0.5F, 0}) {
        world.destroy(entity);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, LostSupport,
                         testing::Values(Support::fixed, Support::kinematic, Support::dynamic));

struct Sinking {};
ORRERY_COMPONENT(Sinking);

TEST_F(Sleep, ASleeperFollowsASupportThatASystemMovesOrThatMovesWithItsParent) {
  module.system<[](Position& position, With<Sinking>) { position.y -= 0.001F; }>("sink").before(
      "physics");
  const Entity root = world.create(Position{});
  world.create(Position{{0, 0.5F, 0}}, Parent{root}, box());
  const Entity top = stack_on_support();
  world.add<Sinking>(root);
  tick(200);
  EXPECT_NEAR(at(top).y, 2.3, 0.01);
}

TEST_F(Sleep, AKinematicSupportThatCreepsKeepsItsLoadAwake) {
  const Entity support = body(box(), {0, 0.5F, 0}, {.kinematic = true});
  const Entity top = stack_on_support();
  edit<RigidBody>(support, [](RigidBody& own) { own.velocity.y = -0.02F; });
  tick(300);
  EXPECT_NEAR(at(top).y, 2.4, 0.005);
  edit<RigidBody>(support, [](RigidBody& own) { own.velocity = {}; });
  tick(60);
  EXPECT_TRUE(rigid(top).asleep);
}

TEST_F(Sleep, AnIslandWakesAsAWholeWhenItIsHitByALargerOrASmallerBody) {
  wall(box(), {0, 0.5F, 0});
  const Entity top = stack_on_support();
  for (const float radius : {0.1F, 1.F}) {
    const Entity thrown = body(ball(radius), {-1.5F - radius, 1.5F, 0},
                               {.mass = 0.01F, .velocity = {4, 0, 0}, .gravity_scale = 0});
    tick(10);
    EXPECT_TRUE(rigid(top).asleep);
    tick(10);
    EXPECT_FALSE(rigid(top).asleep) << radius;
    EXPECT_LT(rigid(thrown).velocity.x, 0.1F) << radius;
    EXPECT_TRUE(rigid(bystander).asleep);
    world.destroy(thrown);
    tick(60);
  }
}

TEST_F(Sleep, AWriteWakesABodyOnlyIfItChangesSomething) {
  module.system<[](RigidBody& own, Position& position) {
    own.velocity *= -1;
    position += Vec3{};
  }>("touch");
  tick(60);
  EXPECT_TRUE(rigid(bystander).asleep);
  edit<RigidBody>(bystander, [](RigidBody& own) { own.impulse.y = 1; });
  tick();
  EXPECT_FALSE(rigid(bystander).asleep);
  EXPECT_GT(at(bystander).y, 0.505F);
  tick(600);
  ASSERT_TRUE(rigid(bystander).asleep);
  edit<RigidBody>(bystander, [](RigidBody& own) { own.asleep = false; });
  tick();
  EXPECT_FALSE(rigid(bystander).asleep);
}

TEST_F(Sleep, ABodyMayStartAsleepUntilGravityChanges) {
  const Entity floating = body(box(), {0, 5, 0}, {.asleep = true});
  const Entity resting = body(box(), {3, 0.5F, 0}, {.asleep = true});
  tick(30);
  EXPECT_EQ(at(floating).y, 5);
  EXPECT_TRUE(rigid(resting).asleep);
  world.create(PhysicsSettings{.gravity = {0, 2, 0}});
  tick(30);
  EXPECT_NEAR(rigid(floating).velocity.y, 1, 1e-4);
}

TEST_F(Sleep, OneThatStartedAsleepFallsWhenAnotherThatDidIsTakenFromUnderIt) {
  const Entity lower = body(box(), {0, 0.5F, 0}, {.asleep = true});
  const Entity upper = body(box(), {0, 1.5F, 0}, {.asleep = true});
  tick();
  world.destroy(lower);
  tick(60);
  EXPECT_NEAR(at(upper).y, 0.5, 0.002);
}

TEST_F(Sleep, ABodySleepsWithAHitBoxOrWithACharacterOnIt) {
  const Entity with_child = body(box(), {0, 0.6F, 0}, {}, axis_angle(up, 1));
  world.create(Position{up}, Parent{with_child}, box());
  const Entity stood_on = body(box(), {5, 0.6F, 0}, {}, axis_angle(up, 1));
  world.create(Position{{5, 2.2F, 0}}, capsule(), Character{});
  tick(120);
  for (int step = 0; step < 40; ++step) {
    tick();
    ASSERT_TRUE(rigid(with_child).asleep && rigid(stood_on).asleep);
  }
}

TEST_F(Sleep, ASleepingWorldWritesNothing) {
  module.system<[](Written<Position>, With<RigidBody>, Logger out) { out.info("moved"); }>("count")
      .after("physics");
  tick(120);
  ASSERT_THAT(log, testing::Not(testing::IsEmpty()));
  log.clear();
  const std::uint64_t before = world.hash();
  tick(120);
  EXPECT_THAT(log, testing::IsEmpty());
  EXPECT_EQ(world.hash(), before);
}

}  // namespace
}  // namespace orrery::test
