#include <orrery/ecs/detail/world_copy.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>

#include "ecs/snapshot/sensitive.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace sensitive;

detail::SavedWorld save_now(const World& world) {
  detail::WorldCopy copy;
  copy.take(world);
  return copy.save();
}

struct Running {
  explicit Running(unsigned threads) : pool(threads) {
    install(module);
    schedule.emplace(world, pool, module);
  }

  void populate(std::size_t count) {
    for (const Entity entity : world.create_many(count, Tally{}, Guard{}, Side{}, Position{})) {
      world.add<Step>(entity);
    }
  }

  void restore(const detail::SavedWorld& saved) {
    detail::validate(saved);
    schedule.reset();
    detail::restore(world, saved);
    schedule.emplace(world, pool, module);
  }

  World world{{.seed = 4, .tick_rate = 30}};
  JobPool pool;
  Module module;
  std::optional<Schedule> schedule;
};

TEST(SavedWorld, ARestoredWorldEvolvesAsTheOriginalWhicheverTickItWasSavedAt) {
  Running original(3);
  original.populate(2500);
  detail::WorldCopy copy;
  for (int round = 0; round < 5; ++round) {
    copy.take(original.world);
    std::vector<std::uint64_t> hashes{original.world.hash()};
    for (int tick = 0; tick < 7; ++tick) {
      original.schedule->tick();
      hashes.push_back(original.world.hash());
    }
    const detail::SavedWorld saved = copy.save();
    ASSERT_EQ(detail::hash_of(saved), hashes.front());
    ASSERT_EQ(saved.waiting.empty(), round == 0);

    Running restored(1);
    restored.restore(saved);
    for (const std::uint64_t hash : hashes) {
      ASSERT_EQ(restored.world.hash(), hash) << "tick " << restored.world.time().tick;
      restored.schedule->tick();
    }
  }
}

TEST(SavedWorld, ItDoesNotMatterInWhichOrderComponentsWereRegistered) {
  World original;
  const Entity entity = original.create(Tally{.value = 5}, Side{2}, Guard{8});
  original.set_enabled<Guard>(entity, false);
  World other;
  other.create(Guard{}, Side{}, Tally{});
  detail::restore(other, save_now(original));
  EXPECT_EQ(other.hash(), original.hash());
  EXPECT_EQ(other.get<Tally>(entity).value, 5);
  EXPECT_FALSE(other.enabled<Guard>(entity));
}

TEST(SavedWorld, IdsAreHandedOutInTheSameOrderAndStaleOnesStayDead) {
  World original;
  const std::vector<Entity> entities = original.create_many(6, Position{});
  for (const std::size_t index : {4U, 0U, 2U}) {
    original.destroy(entities[index]);
  }
  World restored;
  detail::restore(restored, save_now(original));
  for (int count = 0; count < 5; ++count) {
    EXPECT_EQ(restored.create(), original.create());
  }
  EXPECT_FALSE(restored.alive(entities[4]));
}

TEST(SavedWorld, AnIndexThatIsNeitherAliveNorFreeIsNeverUsedAgain) {
  World original;
  const Entity retired = original.create();
  original.destroy(retired);
  detail::SavedWorld saved = save_now(original);
  saved.free.clear();
  World restored;
  detail::restore(restored, saved);
  EXPECT_NE(restored.create().index(), retired.index());
}

TEST(SavedWorld, ChunkValuesAreKeptWhereTheChunksAreTheSameAndCountAsWrittenElsewhere) {
  World original;
  const std::vector<Entity> entities = original.create_many(30'000, Tally{}, Highest{});
  original.set(entities.front(), Highest{1});
  original.set(entities.back(), Highest{2});
  detail::SavedWorld saved = save_now(original);
  World restored;
  restored.create(Tally{}, Highest{});
  const auto version_of_last = [&] {
    const detail::Location where = restored.storage().entities().locate(entities.back());
    return where.chunk->versions(0, where.row).any;
  };
  detail::restore(restored, saved);
  EXPECT_EQ(restored.get<Highest>(entities.front()).value, 1);
  EXPECT_EQ(restored.get<Highest>(entities.back()).value, 2);
  EXPECT_LE(version_of_last(), saved.version);

  // As if storage had been tuned since.
  std::vector<std::uint32_t>& spans = saved.tables.back().columns.back().values.spans;
  --spans.front();
  ++spans.back();
  detail::restore(restored, saved);
  EXPECT_EQ(restored.hash(), original.hash());
  EXPECT_EQ(restored.get<Highest>(entities.back()).value, -1);
  EXPECT_GT(version_of_last(), saved.version);
}

TEST(SavedWorld, OneThatContradictsItselfIsRefused) {
  Running running(1);
  running.populate(50);
  running.schedule->tick();
  const detail::SavedWorld good = save_now(running.world);
  const auto spoil = [&](auto change) {
    detail::SavedWorld saved = good;
    change(saved, *std::ranges::max_element(
                      saved.tables, {}, [](const auto& table) { return table.entities.size(); }));
    detail::validate(saved);
  };
  EXPECT_THROWS(spoil([](auto& saved, auto&) { saved.indices = 3; }), "bad ids");
  EXPECT_THROWS(spoil([](auto& saved, auto& table) { saved.free = table.entities; }), "bad ids");
  EXPECT_THROWS(spoil([](auto&, auto& table) { table.entities.pop_back(); }), "bad counts");
  EXPECT_THROWS(spoil([](auto&, auto& table) { table.columns[0].values.bytes += 'x'; }), "values");
  EXPECT_THROWS(spoil([](auto&, auto& table) { table.columns[0].values.type = 999; }), "types");
  EXPECT_THROWS(spoil([](auto&, auto& table) { table.columns[0].written.clear(); }), "versions");
}

}  // namespace
}  // namespace orrery::test
