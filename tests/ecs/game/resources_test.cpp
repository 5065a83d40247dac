#include <orrery/ecs/resource.hpp>

#include "ecs/game/restored.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;

struct Visitors {
  static constexpr std::string_view resource = "visitors";
  static constexpr unsigned version = 2;
  void save(ByteWriter& out) const { out.write(list); }
  void load(ByteReader& in, unsigned /*version*/) { in.read(list); }

  std::vector<Entity> list;
};

struct Namesake : Visitors {};

struct Census {
  explicit Census(World& world) : at_first(static_cast<int>(world.size())) {}
  int at_first;
  int uses = 0;
};

void sign_in(Entity self, With<Count>, Resource<Visitors> visitors) {
  visitors->list.push_back(self);
}

void count_visitors(Count& count, Resource<const Visitors> visitors) {
  count.value = static_cast<int>(visitors->list.size());
}

using Resources = ScheduleFixture;

TEST_F(Resources, ReadersShareAStageAndAWriterHasItsOwn) {
  module.system<[](Resource<const Visitors>, Cache<const Census>) {}>("a");
  module.system<[](Resource<const Visitors>, Cache<const Census>) {}>("b");
  module.system<[](Resource<Visitors>) {}>("c");
  module.system<[](Cache<Census>) {}>("d");
  module.system<[](Cache<const Census>) {}>("e");
  EXPECT_THAT(schedule().stages(),
              ElementsAre(ElementsAre("a", "b"), ElementsAre("c", "d"), ElementsAre("e")));
}

TEST_F(Resources, AWriterTakesItsEntitiesInTheOrderOfTheirIndices) {
  module.system<sign_in>("sign in");
  const std::vector<Entity> all = world.create_many(20'000, Count{});
  world.add<Marked>(all[7]);
  schedule().tick();
  EXPECT_EQ(Resource<const Visitors>(world)->list, all);
}

TEST_F(Resources, OneIsInTheHashAndInClonesAndRestoredWorlds) {
  module.system<sign_in>("sign in");
  module.system<count_visitors>("count");
  world.create_many(3, Count{});
  schedule().tick();
  EXPECT_EQ(detail::hash_of(saved_from(world)), world.hash());
  World clone = world.clone();
  World restored;
  restore_into(restored, world);
  schedule().tick();
  for (World* copy : {&clone, &restored}) {
    Schedule(*copy, pool, module).tick();
    EXPECT_EQ(copy->hash(), world.hash());
    Resource<Visitors>(*copy)->list.pop_back();
    EXPECT_NE(copy->hash(), world.hash());
  }
  EXPECT_EQ(Resource<Visitors>(world)->list.size(), 6U);
}

TEST_F(Resources, ACacheIsBuiltFromTheWorldAtItsFirstTickAndIsNoPartOfIt) {
  module.system<[](Cache<Census> census) { ++census->uses; }>("use");
  schedule();
  world.create_many(3, Count{});
  const std::uint64_t hash = world.hash();
  schedule().tick();
  schedule().tick();
  EXPECT_EQ(world.hash(), hash);
  world.create();
  World clone = world.clone();
  World restored;
  std::ignore = Cache<Census>(restored);
  restore_into(restored, world);
  EXPECT_EQ(Cache<Census>(world)->at_first, 3);
  EXPECT_EQ(Cache<Census>(world)->uses, 2);
  for (World* copy : {&clone, &restored}) {
    Schedule(*copy, pool, module).tick();
    EXPECT_EQ(Cache<Census>(*copy)->at_first, 4);
    EXPECT_EQ(Cache<Census>(*copy)->uses, 1);
  }
}

TEST_F(Resources, AConditionMayReadOneThatTheWorldHas) {
  EXPECT_THROWS(std::ignore = Resource<const Visitors>(std::as_const(world)),
                "is not in this world");
  module.system<sign_in>("sign in").when(
      [](const World& own) { return Resource<const Visitors>(own)->list.size() < 2; });
  world.create(Count{});
  while (world.time().tick < 5) {
    schedule().tick();
  }
  EXPECT_EQ(Resource<Visitors>(world)->list.size(), 2U);
}

TEST_F(Resources, ASaveThatDoesNotFitIsRefusedByName) {
  Resource<Visitors>(world)->list.resize(2);
  const auto restore_after = [&](void (*change)(detail::SavedResource&)) {
    detail::SavedWorld saved = saved_from(world);
    change(saved.resources.at(0));
    World copy;
    std::ignore = Resource<Visitors>(copy);
    detail::restore(copy, saved);
  };
  EXPECT_THROWS(restore_after([](auto& own) { own.version = 3; }),
                "resource 'visitors' cannot be loaded: it was saved in version 3");
  EXPECT_THROWS(restore_after([](auto& own) { own.bytes += 'x'; }), "leaves 1 of the 25 bytes");
  EXPECT_THROWS(restore_after([](auto& own) { own.bytes.pop_back(); }), "more than was saved");
  EXPECT_THROWS(restore_after([](auto& own) { own.name = "other"; }), "resource 'other' is not");
}

TEST_F(Resources, TwoOfOneNameAndOneThatComesTooLateAreRefused) {
  std::ignore = Resource<Visitors>(world);
  EXPECT_THROWS(std::ignore = Resource<Namesake>(world), "two different resources are named");
  World started;
  started.resources().seal();
  EXPECT_THROWS(std::ignore = Resource<Visitors>(started), "was not known when the world started");
  EXPECT_EQ(Cache<Census>(started)->uses, 0);
}

}  // namespace
}  // namespace orrery::test
