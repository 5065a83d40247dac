#include <set>

#include "physics/sandbox.hpp"

namespace orrery::test {
namespace {

class ContactEvents : public SandboxTest {
 protected:
  void watch(int ticks) {
    while (ticks-- > 0) {
      tick();
      const Contacts contacts(world);
      began.insert(began.end(), contacts.began().begin(), contacts.began().end());
      ended.insert(ended.end(), contacts.ended().begin(), contacts.ended().end());
    }
  }

  std::vector<Contact> began;
  std::vector<Contact> ended;
};

TEST_F(ContactEvents, ALandingBeginsOnceWithItsPointNormalAndImpulse) {
  const Entity dropped = body(ball(), {2, 5.5F, 3}, {.mass = 4});
  const Entity ground = floor();
  watch(180);
  ASSERT_EQ(began.size(), 1U);
  EXPECT_EQ(std::pair(began[0].a, began[0].b), std::pair(dropped, ground));
  EXPECT_THAT(began[0].point, IsNear(Vec3{2, 0, 3}, 0.01F));
  EXPECT_THAT(began[0].normal, IsNear(-up, 1e-5F));
  EXPECT_NEAR(began[0].impulse, 4 * std::sqrt(2 * g * 5), 1);
  EXPECT_FALSE(began[0].trigger);
  EXPECT_THAT(ended, testing::IsEmpty());

  ASSERT_TRUE(rigid(dropped).asleep);
  EXPECT_NEAR(Contacts(world).between(ground, dropped)->impulse, 4 * g * dt, 1e-3);
  edit<RigidBody>(dropped, [](RigidBody& own) { own.velocity.y = 5; });
  watch(1);
  EXPECT_EQ(ended.size(), 1U);
  EXPECT_FALSE(Contacts(world).between(ground, dropped));
}

TEST_F(ContactEvents, AContactEndsWhenEitherEntityIsDestroyed) {
  const Entity ground = floor();
  const Entity first = body(box(), {0, 0.5F, 0});
  const Entity second = body(box(), {3, 0.5F, 0});
  watch(60);
  world.destroy(first);
  watch(1);
  world.destroy(ground);
  watch(1);
  ASSERT_EQ(ended.size(), 2U);
  EXPECT_EQ(ended[0].other(ground), first);
  EXPECT_EQ(ended[1].other(ground), second);
}

TEST_F(ContactEvents, ATriggerReportsWhatPassesThroughAndStopsNothing) {
  weightless();
  const Entity gate = wall({.size = {0.1F, 20, 20}, .mask = 1, .trigger = true}, {5, 0, 0});
  wall(box(), {5, 0, 0});
  const Entity slow = body(ball(), {4, 3, 0}, {.velocity = {2, 0, 0}});
  const Entity fast = body(ball(0.05F), {0, 6, 0}, {.velocity = {700, 0, 0}});
  body({.layers = 2}, {4, -3, 0}, {.velocity = {2, 0, 0}});
  watch(30);
  ASSERT_EQ(began.size(), 2U);
  EXPECT_EQ(began[0].other(gate), fast);
  EXPECT_EQ(began[1].other(gate), slow);
  EXPECT_TRUE(began[1].trigger);
  EXPECT_THAT(began[1].point, IsNear(Vec3{4.95F, 3, 0}, 0.01F));
  EXPECT_THAT(began[1].normal, IsNear(Vec3{-1, 0, 0}, 1e-4F));
  EXPECT_TRUE(Contacts(world).between(slow, gate));
  watch(30);
  EXPECT_EQ(began.size(), 2U);
  EXPECT_EQ(ended.size(), 2U);
  EXPECT_EQ(rigid(slow).velocity, (Vec3{2, 0, 0}));
}

TEST_F(ContactEvents, ATriggerFindsSleepersAndCharactersWithoutWakingThem) {
  floor();
  const Entity crate = body(box(), {0, 0.5F, 0});
  const Entity hero = world.create(Position{{2, 0.91F, 0}}, capsule(), Character{});
  watch(60);
  began.clear();
  const Entity zone = wall({.size = {6, 6, 6}, .trigger = true});
  watch(5);
  ASSERT_EQ(began.size(), 2U);
  EXPECT_EQ(std::pair(began[0].a, began[1].a), std::pair(crate, hero));
  world.set(hero, Position{{9, 0.91F, 0}});
  watch(1);
  world.destroy(zone);
  watch(1);
  ASSERT_EQ(ended.size(), 2U);
  EXPECT_EQ(std::pair(ended[0].a, ended[1].a), std::pair(hero, crate));
  EXPECT_TRUE(rigid(crate).asleep);
}

TEST_F(ContactEvents, AThinTriggerMissesNoFallingCharacterAndNoBulletsChild) {
  const Entity plane = wall({.size = {200, 0.01F, 200}, .trigger = true});
  for (int index = 0; index < 10; ++index) {
    const auto place = static_cast<float>(index);
    world.create(Position{{3 * place, 9 + (0.17F * place), 0}}, ball(0.1F),
                 Character{.velocity = up * -90});
    const Entity bullet =
        body({.layers = 0}, {3 * place, 9 + (0.17F * place), 9}, {.velocity = up * -90});
    world.create(Parent{bullet}, ball(0.1F));
  }
  watch(20);
  EXPECT_EQ(std::ranges::count(began, plane, &Contact::a), 20);
  EXPECT_EQ(ended.size(), 20U);
}

TEST_F(ContactEvents, AChildsColliderDoesNotTouchItsOwnBody) {
  const Entity ground = floor();
  const Entity crate = body(box(), {0, 2, 0});
  world.create(Position{{0, 0.2F, 0}}, Parent{crate}, box());
  world.create(Position{}, Parent{crate}, Collider{.shape = ShapeKind::sphere, .trigger = true});
  watch(90);
  EXPECT_THAT(at(crate), IsNear(Vec3{0, 0.5F, 0}, 0.002F));
  // The crate and its trigger each touch the ground, and nothing else.
  EXPECT_EQ(began.size(), 2U);
  EXPECT_EQ(std::ranges::count(began, ground, &Contact::a), 2);
}

TEST_F(ContactEvents, BodiesCollideOnlyIfEachMaskHasTheOthersLayer) {
  wall({.size = {20, 1, 20}, .layers = 2, .mask = 5}, {0, -0.5F, 0});
  const Entity held = body({.layers = 6, .mask = 3}, {0, 0.5F, 0});
  const Entity unwanted = body({.layers = 2}, {2, 0.5F, 0});
  const Entity unwilling = body({.mask = 1}, {4, 0.5F, 0});
  tick(60);
  EXPECT_NEAR(at(held).y, 0.5, 0.002);
  EXPECT_LT(std::max(at(unwanted).y, at(unwilling).y), -4);
}

TEST_F(ContactEvents, InAHeapTheyAreInOrderAndAddUpToWhatTouches) {
  floor();
  wall({.size = {3, 1, 3}, .trigger = true}, {0, 1, 0});
  Random random(8);
  std::vector<Entity> bodies;
  std::set<std::pair<Entity, Entity>> touching;
  const auto ends = [](const Contact& contact) { return std::pair(contact.a, contact.b); };
  for (int step = 0; step < 400; ++step) {
    if (step % 3 == 0 && step < 250) {
      bodies.push_back(
          body(step % 2 == 0 ? box() : ball(0.4F, 0.4F), random_vector(random, 1) + (up * 4)));
    }
    if (const Entity victim = bodies[random.below(static_cast<std::uint32_t>(bodies.size()))];
        step % 10 == 0 && world.alive(victim)) {
      step % 20 == 0 ? world.destroy(victim) : world.set(victim, ball(0.9F));
    }
    tick();
    const Contacts contacts(world);
    ASSERT_TRUE(std::ranges::is_sorted(contacts.began(), {}, ends));
    ASSERT_TRUE(std::ranges::is_sorted(contacts.ended(), {}, ends));
    for (const Contact& contact : contacts.ended()) {
      ASSERT_EQ(touching.erase(ends(contact)), 1U);
    }
    for (const Contact& contact : contacts.began()) {
      ASSERT_TRUE(touching.insert(ends(contact)).second);
    }
    ASSERT_TRUE(std::ranges::equal(contacts.all(), touching, {}, ends));
  }
  EXPECT_GT(touching.size(), 50U);
}

}  // namespace
}  // namespace orrery::test
