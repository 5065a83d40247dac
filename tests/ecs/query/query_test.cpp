#include <gtest/gtest.h>

#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/query.hpp>

#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

TEST(Query, ItMatchesAllOfWithAndNoneOfWithout) {
  World world;
  world.create(Count{1});
  const Entity wanted = world.create(Count{2}, Marked{});
  world.create(Count{3}, Marked{}, Team{});
  world.create(Marked{});
  const Query<Entity, Count, With<Marked>, Without<Team>> query(world);
  EXPECT_EQ(query.count(), 1U);
  query.each([&](Entity entity, Count& count) {
    EXPECT_EQ(entity, wanted);
    count.value *= 10;
  });
  EXPECT_EQ(world.get<Count>(wanted).value, 20);
}

TEST(Query, ItSeesArchetypesMadeAfterIt) {
  World world;
  const Query<const Count> query(world);
  EXPECT_EQ(query.count(), 0U);
  world.create(Count{}, Team{1});
  world.create(Count{}, Team{2});
  EXPECT_EQ(query.count(), 2U);
}

TEST(Query, PrefabsAreSkippedUnlessAskedFor) {
  World world;
  world.create(Prefab{}, Count{});
  EXPECT_EQ(Query<Count>(world).count(), 0U);
  EXPECT_EQ((Query<Count, With<Prefab>>(world).count()), 1U);
}

TEST(Query, AStructuralChangeInsideItIsRefused) {
  World world;
  const Entity only = world.create(Count{}, Team{1});
  const Query<Entity> query(world);
  EXPECT_THROWS(query.each([&](Entity entity) { world.destroy(entity); }),
                "record it as a command");
  EXPECT_THROWS(query.each([&](Entity entity) { world.set(entity, Team{2}); }), "structural");
  EXPECT_THROWS(query.each([&](Entity entity) { world.add<Marked>(entity); }), "structural");
  query.each([&](Entity entity) { world.set(entity, Count{5}); });
  EXPECT_EQ(world.get<Count>(only).value, 5);
  world.destroy(only);
  EXPECT_EQ(query.count(), 0U);
}

}  // namespace
}  // namespace orrery::test
