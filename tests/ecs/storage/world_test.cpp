
#include <gtest/gtest.h>

#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/world.hpp>

#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct alignas(128) Aligned {
  int value = 0;
};
ORRERY_COMPONENT(Aligned, field(value));

struct alignas(4096) Page {
  int value = 0;
};
ORRERY_COMPONENT(Page, field(value));

TEST(World, AStaleIdIsNeverAliveAgain) {
  World world;
  const Entity first = world.create(Count{1});
  world.destroy(first);
  const Entity second = world.create();
  EXPECT_EQ(second.index(), first.index());
  EXPECT_EQ(second.id(), first.id() + (1ULL << 32));
  EXPECT_FALSE(world.alive(first));
  EXPECT_FALSE(world.has<Count>(second));
  EXPECT_FALSE(world.alive(Entity{}));
}

TEST(World, UsingWhatIsNotThereNamesIt) {
  World world;
  const Entity entity = world.create();
  EXPECT_THROWS(world.set(entity, Count{}), "entity 4294967296 has no Count");
  EXPECT_THROWS((void)world.get<Count>(entity), "has no Count");
  world.destroy(entity);
  EXPECT_THROWS(world.destroy(entity), "is not alive");
  EXPECT_THROWS(world.add<Count>(entity), "is not alive");
  EXPECT_THROWS(world.remove<Count>(entity), "is not alive");
  EXPECT_THROWS(world.instantiate(entity), "is not alive");
}

TEST(World, AlignmentIsHonouredEvenForAComponentLargerThanAChunk) {
  World world;
  std::vector<Entity> entities(300);
  for (int index = 0; Entity & entity : entities) {
    entity = world.create(Count{}, Aligned{index}, Page{index});
    ++index;
  }
  for (int index = 0; const Entity entity : entities) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(world.find<Aligned>(entity)) % alignof(Aligned), 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(world.find<Page>(entity)) % alignof(Page), 0U);
    EXPECT_EQ(world.get<Page>(entity).value, index++);
  }
}

TEST(World, EqualSharedValuesAreStoredOnce) {
  World world;
  const Entity a = world.create(Team{1});
  const Entity b = world.create(Team{2}, Count{});
  EXPECT_NE(world.find<Team>(a), world.find<Team>(b));
  world.set(b, Team{1});
  EXPECT_EQ(world.find<Team>(a), world.find<Team>(b));
}

TEST(World, AnInstanceIsItsPrefabWithoutTheTag) {
  World world;
  const Entity prefab = world.create(Prefab{}, Count{7}, Team{3});
  EXPECT_EQ(world.size(), 0U);
  const Entity copy = world.instantiate(prefab);
  EXPECT_EQ(world.size(), 1U);
  EXPECT_FALSE(world.has<Prefab>(copy));
  EXPECT_EQ(world.get<Count>(copy).value, 7);
  EXPECT_EQ(world.get<Team>(copy).number, 3);
}

TEST(World, ChunksStayDenseAndASmallArchetypeStaysSmall) {
  World world;
  std::vector<Entity> entities{world.create(Count{})};
  const detail::Archetype& archetype =
      *world.storage().entities().locate(entities[0]).chunk->archetype;
  EXPECT_LE(archetype.chunks().front()->capacity * (sizeof(Entity) + sizeof(Count)), 1024U);
  while (entities.size() < 100'000) {
    entities.push_back(world.create(Count{static_cast<int>(entities.size())}));
  }
  for (std::size_t index = 0; index < entities.size(); index += 2) {
    world.destroy(entities[index]);
  }
  ASSERT_GT(archetype.chunks().size(), 1U);
  for (const auto& chunk : archetype.chunks().first(archetype.chunks().size() - 1)) {
    EXPECT_EQ(chunk->count, chunk->capacity);
  }
  for (std::size_t index = 1; index < entities.size(); index += 2) {
    ASSERT_EQ(world.get<Count>(entities[index]).value, static_cast<int>(index));
  }
}

}  // namespace
}  // namespace orrery::test
