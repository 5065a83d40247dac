#include <algorithm>
#include <set>

#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using Buffers = ScheduleFixture;
using Enableables = ScheduleFixture;
using SharedValues = ScheduleFixture;
using Singletons = ScheduleFixture;
using Cleanups = ScheduleFixture;
using ChunkComponents = ScheduleFixture;

bool on_heap(const World& world, Entity entity, const ComponentType& type) {
  return detail::RawBuffer(world.storage().find(entity, type), type).on_heap();
}

TEST_F(Buffers, EightElementsStayInTheRowUnlessDeclaredOtherwise) {
  const Entity entity = world.create();
  for (int size = 1; size < 12; ++size) {
    world.append(entity, Digit{size});
    world.append(entity, Stop{size});
    EXPECT_EQ(on_heap(world, entity, component_type<Digit>), size > 8);
    EXPECT_EQ(on_heap(world, entity, component_type<Stop>), size > 2);
  }
  world.add<Count>(entity);
  EXPECT_THAT(digits_of(world.read_buffer<Digit>(entity)),
              ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST_F(Buffers, TheyGrowAndShrinkLikeAVector) {
  const Entity entity = world.create();
  world.add<Digit>(entity);
  const Buffer<Digit> digits = world.buffer<Digit>(entity);
  EXPECT_TRUE(digits.empty());
  digits.resize(2);
  digits.push_back({7});
  digits.insert(1, {5});
  digits[0].value = 4;
  digits.erase(2);
  EXPECT_THAT(digits_of(world.read_buffer<Digit>(entity)), ElementsAre(4, 5, 7));
  EXPECT_THROWS(digits[3], "index 3 is outside a buffer of 3 Digit");
  EXPECT_THROWS(digits.erase(2, 2), "outside a buffer");
  EXPECT_THROWS(digits.resize(Buffer<Digit>::max_size + 1), "at most 33554432 elements");
  digits.clear();
  EXPECT_EQ(digits.size(), 0U);
}

TEST_F(Buffers, OneThatIsFullTakesNoMore) {
  const Entity entity = world.create();
  world.add<Digit>(entity, std::vector<Digit>(Buffer<Digit>::max_size - 1));
  world.append(entity, Digit{7});
  EXPECT_THROWS(world.append(entity, Digit{8}), "at most 33554432 elements");
  EXPECT_EQ(world.read_buffer<Digit>(entity)[Buffer<Digit>::max_size - 1].value, 7);
}

TEST_F(Buffers, AHandleIsCaughtAfterAStructuralChangeOrATick) {
  const Entity entity = world.create(Count{});
  world.append(entity, Digit{});
  const Buffer<Digit> before_change = world.buffer<Digit>(entity);
  world.set(entity, Count{1});
  EXPECT_EQ(before_change.size(), 1U);
  world.create();
  EXPECT_THROWS(before_change.push_back({}),
                "a Buffer of Digit was used after a structural change");
  const Buffer<const Digit> before_tick = world.read_buffer<Digit>(entity);
  schedule().tick();
  EXPECT_THROWS(before_tick[0], "a Buffer of Digit was used after");
}

TEST_F(Buffers, OneCanBeFilledFromAnotherAndACopyHasItsOwnMemory) {
  const Entity original = world.create();
  world.add<Digit>(original, std::vector<Digit>(20, {1}));
  const Entity copy = world.instantiate(original);
  world.buffer<Digit>(copy)[0].value = 2;
  for (int round = 0; round < 100; ++round) {
    const Entity filled = world.create();
    const Buffer<const Digit> source = world.read_buffer<Digit>(original);
    world.add<Digit>(filled, {source.data(), source.size()});
    ASSERT_EQ(digits_of(world.read_buffer<Digit>(filled)), std::vector(20, 1));
  }
}

TEST_F(Buffers, ParallelSystemsGrowTheirOwnAndLookOthersUp) {
  module.system<[](Buffer<Digit> digits, const Count& count) { digits.push_back({count.value}); }>(
      "grow");
  module.system<[](Count& count, const Link& link, Lookup<Digit> others) {
    const auto digits = others.find(link.other);
    count.value = digits ? static_cast<int>(digits->size()) : -1;
  }>("measure");
  const std::vector<Entity> growers = world.create_many(1000, Count{6});
  for (const Entity grower : growers) {
    world.add<Digit>(grower);
  }
  const Entity sees = world.create(Count{}, Link{growers[500]});
  const Entity blind = world.create(Count{}, Link{sees});
  for (int tick = 0; tick < 12; ++tick) {
    schedule().tick();
  }
  EXPECT_EQ(digits_of(world.read_buffer<Digit>(growers.back())), std::vector(12, 6));
  EXPECT_EQ(world.get<Count>(sees).value, 12);
  EXPECT_EQ(world.get<Count>(blind).value, -1);
}

TEST_F(Enableables, TogglingMovesNothingKeepsTheValueAndChangesTheHash) {
  const Entity entity = world.create(Shield{9});
  world.add<Stop>(entity);
  EXPECT_TRUE(world.enabled<Shield>(entity) && world.enabled<Stop>(entity));
  const auto* address = world.find<Shield>(entity);
  const std::uint64_t hash = world.hash();
  const Buffer<Stop> stops = world.buffer<Stop>(entity);
  world.set_enabled<Shield>(entity, false);
  world.set_enabled<Stop>(entity, false);
  EXPECT_TRUE(stops.empty());
  EXPECT_FALSE(world.enabled<Shield>(entity) || world.enabled<Stop>(entity));
  EXPECT_EQ(world.find<Shield>(entity), address);
  EXPECT_EQ(address->strength, 9);
  EXPECT_NE(world.hash(), hash);
  EXPECT_EQ(Query<Buffer<Stop>>(world).count(), 0U);
  EXPECT_THROWS(world.set_enabled<Stunned>(entity, true), "has no Stunned");
}

TEST_F(Enableables, RemovingOneLeavesAnothersBitAlone) {
  const Entity entity = world.create(Shield{}, Stunned{});
  world.set_enabled<Stunned>(entity, false);
  world.remove<Shield>(entity);
  EXPECT_FALSE(world.enabled<Stunned>(entity));
  world.add<Shield>(entity);
  EXPECT_TRUE(world.enabled<Shield>(entity));
  EXPECT_FALSE(world.enabled<Stunned>(entity));
}

TEST_F(Enableables, ARecycledIndexAndRowStartFresh) {
  const Entity old = world.create(Shield{1});
  world.append(old, Digit{1});
  world.set_enabled<Shield>(old, false);
  world.destroy(old);
  const Entity fresh = world.create();
  world.add<Shield>(fresh);
  world.add<Digit>(fresh);
  EXPECT_EQ(fresh.index(), old.index());
  EXPECT_TRUE(world.enabled<Shield>(fresh));
  EXPECT_EQ(world.get<Shield>(fresh).strength, 3);
  EXPECT_TRUE(world.read_buffer<Digit>(fresh).empty());
}

TEST_F(Enableables, AParallelJobTogglesItsOwnRows) {
  module.system<[](Entity entity, Enabled<Stunned> stunned, const Time& time) {
    stunned.set((entity.index() + time.tick) % 3 == 0);
  }>("toggle");
  module.system<[](Count& count, With<Stunned>) { ++count.value; }>("count");
  const std::vector<Entity> entities = world.create_many(10'000, Stunned{}, Count{});
  for (int tick = 0; tick < 4; ++tick) {
    schedule().tick();
  }
  for (const Entity entity : entities) {
    ASSERT_EQ(world.get<Count>(entity).value, entity.index() % 3 == 2 ? 2 : 1);
  }
}

TEST_F(Enableables, SystemsThatDifferOnlyByASwitchStillWaitForEachOther) {
  module.system<[](Count&, With<Stunned>) {}>("on");
  module.system<[](Count&, Without<Stunned>) {}>("off");
  module.system<[](Enabled<Stunned>) {}>("toggle");
  EXPECT_EQ(schedule().stages().size(), 3U);
}

TEST_F(SharedValues, ChunksAreGroupedByValueAndQueriesFilterByIt) {
  for (int index = 0; index < 90; ++index) {
    world.create(Count{index}, Team{index % 3});
  }
  const Query<std::span<const Count>, const Team> query(world);
  query.each([](std::span<const Count> counts, const Team& team) {
    EXPECT_EQ(counts.size(), 30U);
    EXPECT_TRUE(std::ranges::all_of(counts, [&](Count c) { return c.value % 3 == team.number; }));
  });
  const auto second = Query<const Count>(world).where(Team{1});
  const auto fourth = Query<const Count>(world).where(Team{3});
  EXPECT_EQ(second.count(), 30U);
  second.each([](const Count& count) { EXPECT_EQ(count.value % 3, 1); });
  EXPECT_TRUE(fourth.empty());
  world.create(Count{}, Team{3});
  EXPECT_EQ(fourth.count(), 1U);
}

TEST_F(SharedValues, AQueryForOneKeepsUpAsArchetypesComeAndGo) {
  const auto query = Query<const Count, Without<Stunned>>(world).where(Team{1});
  const Entity changer = world.create(Count{}, Team{0});
  world.create(Count{}, Team{1});
  world.create(Team{1});
  EXPECT_EQ(query.count(), 1U);
  world.create(Count{}, Team{1}, Stunned{});
  world.set_enabled<Stunned>(world.create(Count{}, Team{1}, Stunned{}), false);
  for (int value = 1000; value > 0; --value) {
    world.set(changer, Team{value});
    ASSERT_EQ(query.count(), value == 1 ? 3U : 2U);
  }
  EXPECT_GT(world.storage().graph().epoch(), 0U);
}

TEST_F(SharedValues, UnusedOnesAreFreed) {
  const detail::ArchetypeGraph& graph = world.storage().graph();
  const Query<const Team> query(world);
  const Entity keeper = world.create(Team{-1});
  const Entity changer = world.create(Team{}, Count{});
  for (int value = 0; value < 5000; ++value) {
    world.set(changer, Team{value});
    ASSERT_EQ(query.count(), 2U);
    ASSERT_LT(graph.shared_values(), 300U);
  }
  std::vector<Entity> crowd;
  crowd.reserve(1000);
  for (int value = 0; value < 1000; ++value) {
    crowd.push_back(world.create(Team{value}));
  }
  world.destroy(crowd);
  schedule().tick();
  EXPECT_EQ(graph.shared_values(), 2U);
  EXPECT_EQ(world.get<Team>(keeper).number, -1);
  EXPECT_EQ(world.get<Team>(changer).number, 4999);
}

TEST_F(Singletons, OnlyOneEntityHasItAtATime) {
  const Entity first = world.create(Total{1});
  const Entity second = world.create();
  EXPECT_THROWS(world.add<Total>(second), "it is a singleton, and another has it");
  EXPECT_THROWS(world.create(Total{}), "it is a singleton");
  EXPECT_FALSE(world.has<Total>(world.instantiate(first)));
  EXPECT_EQ(world.holder<Total>(), first);
  world.destroy(first);
  EXPECT_EQ(world.holder<Total>(), Entity{});
  EXPECT_THROWS(world.create_many(2, Total{}), "it is a singleton");
  world.add<Total>(second);
  EXPECT_EQ(world.holder<Total>(), second);
}

TEST_F(Singletons, ASystemTakesOneAsAParameterAndWaitsUntilItExists) {
  module.system<[](Total& total) { ++total.value; }>("raise");
  module.system<[](Count& count, const Total& total) {
    count.value += static_cast<int>(total.value);
  }>("spread");
  module.system<[](Velocity& velocity, const Total* total) { velocity.x += total ? 10.F : 1.F; }>(
      "optional");
  const Entity entity = world.create(Count{}, Velocity{});
  schedule().tick();
  world.create(Total{5});
  schedule().tick();
  schedule().tick();
  EXPECT_EQ(world.get<Count>(entity).value, 6 + 7);
  EXPECT_EQ(world.get<Velocity>(entity).x, 21);
}

TEST_F(Singletons, WritingOneForEachEntityGoesInIndexOrderWhateverTheLayout) {
  module.system<[](const Count& count, Total& total) {
    total.value = total.value * 10 + count.value;
  }>("fold");
  for (int digit = 1; digit <= 9; ++digit) {
    world.create(Count{digit}, Team{digit % 2});
  }
  const Entity holder = world.create(Total{});
  schedule().tick();
  EXPECT_EQ(world.get<Total>(holder).value, 123456789);
}

struct Receipt {};
ORRERY_COMPONENT(Receipt, cleanup);

TEST_F(Cleanups, DestroyStripsAllElseAndTheEntityStaysUntilTheLastGoes) {
  const Entity entity = world.create(Count{}, Team{1}, Lease{4}, Receipt{});
  world.append(entity, Digit{});
  world.destroy(entity);
  world.destroy(entity);
  EXPECT_FALSE(world.has<Count>(entity) || world.has<Team>(entity) || world.has<Digit>(entity));
  EXPECT_EQ(world.get<Lease>(entity).slot, 4);
  EXPECT_EQ((Query<const Lease, With<Destroyed>>(world).count()), 1U);
  EXPECT_THROWS(world.instantiate(entity), "is not alive");
  world.remove<Lease>(entity);
  EXPECT_TRUE(world.alive(entity));
  world.remove<Receipt>(entity);
  EXPECT_FALSE(world.alive(entity));
}

TEST_F(Cleanups, TheyAreNotCopiedAndRemovingOneFromALivingEntityIsPlain) {
  const Entity entity = world.create(Count{}, Lease{});
  EXPECT_FALSE(world.has<Lease>(world.instantiate(entity)));
  world.remove<Lease>(entity);
  EXPECT_TRUE(world.has<Count>(entity));
}

TEST_F(ChunkComponents, ThereIsOneValuePerChunkAndItIsNeitherStructuralNorHashed) {
  const std::vector<Entity> entities = world.create_many(50'000, Count{});
  const std::uint64_t hash = world.hash();
  world.add(entities, Peak{});
  const std::uint64_t structure = world.storage().structure_version();
  world.set(entities.front(), Peak{8});
  EXPECT_EQ(world.storage().structure_version(), structure);
  EXPECT_EQ(world.get<Peak>(entities[1]).value, 8);
  EXPECT_EQ(world.get<Peak>(entities.back()).value, -1);
  EXPECT_EQ(world.hash(), hash);
}

TEST_F(ChunkComponents, ASystemThatWritesOneGetsTheWholeChunk) {
  module.system<[](std::span<const Count> counts, Peak& peak) {
    peak.value = std::ranges::max(counts, {}, &Count::value).value;
  }>("peak");
  for (int index = 0; index < 50'000; ++index) {
    world.create(Count{index}, Peak{});
  }
  schedule().tick();
  std::set<int> peaks;
  Query<std::span<const Count>, const Peak>(world).each([&](auto counts, const Peak& peak) {
    EXPECT_EQ(peak.value, counts.back().value);
    peaks.insert(peak.value);
  });
  EXPECT_GT(peaks.size(), 1U);
}

TEST_F(ChunkComponents, AChangeFilterPassesWholeChunksAndSeesARowLeave) {
  module.system<[](std::span<const Count> counts, Peak& peak, Written<Count>) {
    peak.value = std::ranges::max(counts, {}, &Count::value).value;
  }>("peak");
  const std::vector<Entity> entities = world.create_many(1000, Count{}, Peak{});
  const auto peak_after = [&](std::size_t row, int value) {
    value < 0 ? world.destroy(entities[row]) : world.set(entities[row], Count{value});
    schedule().tick();
    return world.get<Peak>(entities[0]).value;
  };
  EXPECT_EQ(peak_after(0, 100), 100);
  EXPECT_EQ(peak_after(500, 1), 100);
  EXPECT_EQ(peak_after(999, 200), 200);
  EXPECT_EQ(peak_after(999, -1), 100);
  EXPECT_THROWS((Query<Peak, With<Shield>>(world)), "cannot go by a switch");
}

}  // namespace
}  // namespace orrery::test
