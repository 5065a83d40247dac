// One world with something of everything, which systems keep disturbing before and after the step.
#include "ecs/game/restored.hpp"
#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

struct Tally {
  float sum = 0;
};
ORRERY_COMPONENT(Tally, singleton, field(sum));

void meddle(Entity self, Position& position, const Collider& collider, RigidBody* body,
            CollisionWorld colliders, Random random, Commands commands) {
  if (collider.shape == ShapeKind::mesh || !random.chance(0.002F)) {
    return;
  }
  const Hit below = colliders.sweep({ball(), position}, -up, 9, {.ignore = self});
  if (const std::uint32_t choice = random.below(4); choice == 0) {
    commands.destroy(self);
    commands.create(Position{{0, 5, 0}}, ball(0.3F, 0.5F), RigidBody{});
  } else if (choice == 1 && body != nullptr) {
    body->impulse += below.normal * 3;
  } else if (choice == 2) {
    position.x += 0.3F;
  } else if (below) {
    commands.create(
        Joint{.kind = static_cast<JointKind>(random.below(5)), .body = self, .base = below.entity});
  }
}

void steer_heroes(Character& character, const Position& position, Random random) {
  character.move = random_vector(random, 3) - position;
  character.jump = random.chance(0.02F) ? 4 : 0;
}

// It runs before the step, so it reads what a restored world must have kept.
void count_events(Contacts contacts, Tally& tally) {
  for (const Contact& contact : contacts.began()) {
    tally.sum = (tally.sum / 2) + contact.impulse + contact.point.x;
  }
  tally.sum += static_cast<float>(contacts.ended().size());
}

void furnish(Sandbox& sandbox) {
  sandbox.module.system<meddle>("meddle_early").before("physics");
  sandbox.module.system<meddle>("meddle_late").after("physics");
  sandbox.module.system<steer_heroes>("steer").before("physics");
  sandbox.module.system<count_events>("count").before("physics");
  Random random(41);
  sandbox.world.create(Tally{});
  sandbox.wall(sandbox.mesh(
      terrain(20, 3, [](float x, float z) { return z < 12 ? 0.2F * sin_cos(x).sin : 0; })));
  sandbox.wall({.size = {4, 2, 4}, .trigger = true});
  sandbox.body(box({6, 0.5F, 0.5F}), up, {.angular_velocity = up, .kinematic = true});
  const std::array shapes{box(), ball(), capsule(), sandbox.random_hull(random, 12)};
  for (std::size_t index = 0; index < 160; ++index) {
    const Vec3 place = random_vector(random, 4) + (up * 5);
    sandbox.body(shapes[index % 4], place, {}, random_rotation(random));
  }
  for (int index = 0; index < 20; ++index) {
    const Vec3 place{static_cast<float>((2 * index) - 20), 0.5F, 20};
    sandbox.wall(box(), place);
    sandbox.body(box(), place + up);
    sandbox.world.create(Position{place + Vec3{0, 2, -28}}, capsule(), Character{});
  }
}

constexpr int determinism_ticks = 150;

TEST(PhysicsDeterminism, TheHashIsTheSameForAnyThreadsAndVectorWidth) {
  for (const auto& [threads, simd] :
       {std::pair{1U, Simd::scalar}, {2U, Simd::best}, {5U, Simd::best}}) {
    Sandbox sandbox(threads, simd);
    furnish(sandbox);
    sandbox.tick(determinism_ticks);
    // It changes only if the arithmetic does, which old journals would then not replay with.
    EXPECT_EQ(sandbox.world.hash(), 0x2504661a3db08bcaU) << std::hex << sandbox.world.hash();
  }
}

TEST(PhysicsDeterminism, ACloneOrARestoredWorldFromAnyTickGoesOnAsTheOriginalDoes) {
  Sandbox sandbox(2);
  furnish(sandbox);
  sandbox.tick();
  for (int round = 0; round < determinism_ticks / 3; ++round) {
    World copy = sandbox.world.clone();
    if (round % 2 == 0) {
      orrery::detail::restore(copy, saved_from(sandbox.world));
    }
    Schedule schedule(copy, sandbox.pool, sandbox.module, Simd::scalar);
    for (int tick = 0; tick < 3; ++tick) {
      // A query between ticks, as by a handler, changes nothing either.
      std::ignore = CollisionWorld(sandbox.world).closest(Vec3{}, 1);
      sandbox.tick();
      schedule.tick();
    }
    ASSERT_EQ(copy.hash(), sandbox.world.hash()) << round;
  }
  const auto bodies = Query<const RigidBody>(sandbox.world).values<RigidBody>();
  EXPECT_GT(std::ranges::count(bodies, true, &RigidBody::asleep), 5);
}

}  // namespace
}  // namespace orrery::test
