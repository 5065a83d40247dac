#include <utility>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/transform.hpp>

#include "ecs/kinds.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;

TEST(Batches, EachOperationTakesAListOrAQuery) {
  World world;
  const std::vector<Entity> all = world.create_many(6, Count{1});
  const std::vector<Entity> copies = world.instantiate(all[0], 3);
  world.add(copies, Team{2});
  world.set(std::span(all).first(2), Count{5});
  const Query<With<Team>> teamed(world);
  world.set(teamed, Count{7});
  world.add<Marked>(teamed);
  world.remove<Count>(std::span(all).last(1));
  std::vector<int> values;
  for (const Count& count : world.get<Count>(Query<With<Count>>(world))) {
    values.push_back(count.value);
  }
  EXPECT_THAT(values, ElementsAre(5, 5, 1, 1, 1, 7, 7, 7));
  world.remove<Team>(teamed);
  EXPECT_TRUE(teamed.empty());
  world.destroy(Query<With<Marked>>(world));
  EXPECT_EQ(Query<>(world).entities(), all);
}

TEST(Batches, OneThatCannotBeDoneChangesNothing) {
  World world;
  const std::vector<Entity> entities{world.create(Count{}), world.create(), Entity(9, 9)};
  const std::uint64_t hash = world.hash();
  EXPECT_THROWS(world.destroy(entities), "is not alive");
  EXPECT_THROWS(world.add(entities, Team{}), "is not alive");
  EXPECT_THROWS(world.remove<Count>(entities), "is not alive");
  EXPECT_THROWS(world.set(std::span(entities).first(2), Count{1}), "has no Count");
  EXPECT_THROWS(world.add(std::span(entities).first(2), Total{}), "singleton");
  EXPECT_THROWS(world.create_many(World::max_entities, Count{}), "the limit is 33554432");
  EXPECT_THROWS(world.instantiate(entities[0], ~std::size_t{0}), "the limit is 33554432");
  EXPECT_EQ(world.hash(), hash);
}

class LinkedGroups : public testing::Test {
 protected:
  LinkedGroups() {
    world.add<Linked>(root, std::vector<Linked>{{arm}, {root}, {arm}, {Entity(99, 1)}});
    world.append(arm, Linked{hand});
    world.add(root, Link{hand});
    world.add(arm, Leader{root});
    world.add<Stop>(hand, std::vector<Stop>{{1, arm}, {2, outsider}, {3, hand}});
  }

  World world;
  Entity outsider = world.create();
  Entity root = world.create(Prefab{});
  Entity arm = world.create(Prefab{}, Parent{root});
  Entity hand = world.create(Prefab{}, Parent{arm}, Link{outsider});
};

TEST_F(LinkedGroups, InstantiateRemapsReferencesInsideTheGroupAndKeepsTheOthers) {
  for (const Entity copy : world.instantiate(root, 2)) {
    const Entity own_arm = world.read_buffer<Linked>(copy)[0].entity;
    const Entity own_hand = world.get<Link>(copy).other;
    EXPECT_NE(own_arm, arm);
    EXPECT_FALSE(world.has<Prefab>(own_hand));
    EXPECT_EQ(world.get<Leader>(own_arm).entity, copy);
    EXPECT_EQ(world.get<Link>(own_hand).other, outsider);
    EXPECT_EQ(world.get<Parent>(own_hand).entity, own_arm);
    EXPECT_EQ(world.read_buffer<Child>(copy)[0].entity, own_arm);
    const Buffer<const Stop> stops = world.read_buffer<Stop>(own_hand);
    EXPECT_THAT(std::vector(stops.begin(), stops.end()),
                ElementsAre(Stop{1, own_arm}, Stop{2, outsider}, Stop{3, own_hand}));
  }
  EXPECT_EQ(world.size(), 7U);
  EXPECT_EQ(world.get<Leader>(arm).entity, root);
  EXPECT_EQ(world.read_buffer<Child>(root).size(), 1U);
}

TEST_F(LinkedGroups, DestroyTakesTheGroup) {
  world.destroy(world.instantiate(root));
  EXPECT_EQ(world.size(), 1U);
  world.destroy(arm);
  EXPECT_FALSE(world.alive(hand));
  EXPECT_TRUE(world.alive(root));
}

struct Everything {
  bool flag = true;
  std::int16_t small = -2;
  Quat turn;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): both spellings must work.
  Vec3 corners[2];
  std::array<std::array<Entity, 1>, 2> friends;
  FixedString<11> name = "none";
};
ORRERY_COMPONENT(Everything, field(flag), field(small), field(turn), field(corners), field(friends),
                 field(name));

TEST(Fields, ArraysAndStringsAreLeavesThatAreHashedAndRemapped) {
  std::vector<std::string> paths;
  for (const detail::Leaf& leaf : detail::leaves_of(component_type<Everything>)) {
    paths.push_back(leaf.path);
  }
  EXPECT_THAT(paths, testing::IsSupersetOf({"turn.w", "corners[1].z", "friends[1][0]", "name"}));
  EXPECT_EQ(paths.size(), 15U);

  World world;
  const Entity entity = world.create();
  world.add<Everything>(entity);
  Everything value = world.get<Everything>(entity);
  EXPECT_EQ(value.name.view(), "none");
  const std::uint64_t hash = world.hash();
  value.name = "eleven long";
  world.set(entity, value);
  EXPECT_NE(world.hash(), hash);
  EXPECT_THROWS(value.name = "twelve bytes", "12 bytes does not fit in a FixedString<11>");

  value.friends[1][0] = entity;
  world.set(entity, value);
  const Entity copy = world.instantiate(entity);
  EXPECT_EQ(world.get<Everything>(copy).friends[1][0], copy);
}

struct alignas(32) Lane8 {
  std::array<float, 8> values;
};
ORRERY_COMPONENT(Lane8, buffer(1), field(values));

TEST(Fields, ABuffersAlignmentIsHonouredInTheRowAndOnTheHeap) {
  World world;
  for (const Entity entity : world.create_many(40, Count{})) {
    for (int size = 0; size < 3; ++size) {
      world.append(entity, Lane8{});
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(world.buffer<Lane8>(entity).data()) % 32, 0U);
    }
  }
}

TEST(Fields, AnEntityMayHaveAHundredComponentsAndATagTakesNoRoom) {
  std::vector<std::string> names;
  std::vector<ComponentType> types(100, component_type<Count>);
  names.reserve(types.size());
  World world;
  detail::Storage& storage = world.storage();
  const Entity entity = world.create(Marked{});
  for (int index = 0; ComponentType & type : types) {
    type.name = names.emplace_back(std::to_string(index));
    type.name_hash = detail::hash_name(type.name);
    storage.add(entity, {&type, &index});
    ++index;
  }
  const Entity copy = world.instantiate(entity);
  storage.remove(copy, types[0]);
  for (std::size_t index = 1; index < types.size(); ++index) {
    ASSERT_EQ(detail::load<int>(storage.find(copy, types[index])), static_cast<int>(index));
  }
  const detail::Archetype& archetype = *storage.entities().locate(copy).chunk->archetype;
  const auto tag = archetype.column_of(storage.registry().find(component_type<Marked>));
  EXPECT_EQ(archetype.columns()[tag].stride, 0U);
}

TEST(Worlds, TheyShareNothingWhateverOrderTheirTypesCameIn) {
  World first;
  World second;
  const Entity a = first.create(Count{1}, Team{2}, Total{3});
  const Entity b = second.create(Total{30}, Team{20}, Count{10});
  first.destroy(first.create());
  EXPECT_EQ(std::pair(first.get<Count>(a).value, second.get<Count>(b).value), std::pair(1, 10));
  EXPECT_EQ(std::pair(first.get<Team>(a).number, second.get<Team>(b).number), std::pair(2, 20));
  EXPECT_NE(first.create(), second.create());
}

}  // namespace
}  // namespace orrery::test
