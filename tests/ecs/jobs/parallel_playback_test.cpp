// Playback on several threads, against Storage itself and against playback on one.
#include "jobs/parallel_playback.hpp"

#include <deque>

#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Odd {
  std::array<std::uint8_t, 21> bytes{};
};
ORRERY_COMPONENT(Odd, field(bytes));

struct Lamp {};
ORRERY_COMPONENT(Lamp, enableable);

/// Each row's entity and each block's versions, in the order of the layout.
std::vector<std::uint64_t> layout_of(const World& world) {
  std::vector<std::uint64_t> all{world.hash(), world.storage().version()};
  for (const auto& archetype : world.storage().archetypes()) {
    all.push_back(archetype->size());
    for (const auto& chunk : archetype->chunks()) {
      for (const Entity entity : std::span(chunk->entities, chunk->count)) {
        const detail::Location where = world.storage().entities().locate(entity);
        all.insert(all.end(), {entity.id(), where.chunk->index, where.row});
      }
      for (const detail::Versions& versions : chunk->block_versions) {
        all.insert(all.end(), {versions.job, versions.any});
      }
    }
  }
  return all;
}

/// Makes the same random changes through either, and gives all that they returned.
class Meddler {
 public:
  Meddler(std::uint64_t seed, std::vector<Entity> entities)
      : random_(seed), entities_(std::move(entities)) {}

  std::vector<std::uint64_t> meddle(auto& target) {
    std::vector<std::uint64_t> results(3000);
    std::ranges::generate(results, [&] { return change(target); });
    return results;
  }

 private:
  // The last two are not plain. They are rare, so that long runs of copies come between.
  detail::ComponentValue any_value() {
    const auto number = static_cast<std::uint8_t>(random_.bits());
    Odd odd;
    odd.bytes.fill(number);
    const auto& values =
        values_.emplace_back(Count{number}, Position{{static_cast<float>(number), 2, 3}}, odd,
                             Marked{}, Team{number % 2}, Lamp{});
    const auto all = std::apply(
        []<class... Ts>(const Ts&... each) {
          return std::array{detail::ComponentValue{&component_type<Ts>, &each}...};
        },
        values);
    return all.at(random_.bits() % (random_.chance(0.003F) ? 6 : 4));
  }

  std::uint64_t change(auto& target) {
    const Entity entity = entities_[random_.bits() % entities_.size()];
    const detail::ComponentValue value = any_value();
    switch (random_.bits() % 8) {
      case 0:
        return entities_.emplace_back(target.create(std::array{value, any_value()})).id();
      case 1:
        return entities_.emplace_back(target.instantiate(entity)).id();
      case 2:
        return static_cast<std::uint64_t>(target.destroy(entity));
      case 3:
        return static_cast<std::uint64_t>(target.set(entity, value));
      case 4:
      case 5:
        return static_cast<std::uint64_t>(target.add(entity, value));
      default:
        return static_cast<std::uint64_t>(target.remove(entity, *value.type));
    }
  }

  Random random_;
  std::vector<Entity> entities_;
  std::deque<std::tuple<Count, Position, Odd, Marked, Team, Lamp>> values_;
};

TEST(ParallelPlayback, ItLeavesTheRowsVersionsAndLogThatStorageWould) {
  for (const auto& [threads, size] : {std::pair{2U, 5U}, {2U, 700U}, {3U, 14'000U}}) {
    World plain;
    std::vector<Entity> entities = plain.create_many(size, Count{1}, Position{});
    entities.push_back(plain.create(Prefab{}, Odd{}, Velocity{}));
    World parallel = plain.clone();
    detail::ChangeLog::Reader plain_log(plain.storage().changes());
    detail::ChangeLog::Reader parallel_log(parallel.storage().changes());
    JobPool pool(threads);
    detail::ParallelPlayback playback(parallel.storage(), pool);
    Meddler first(size, entities);
    Meddler second(size, entities);
    for (int round = 0; round < 8; ++round) {
      for (World* world : {&plain, &parallel}) {
        Query<Count, With<Marked>>(*world).each([](Count& count) { ++count.value; });
      }
      plain_log.take();
      parallel_log.take();
      ASSERT_EQ(first.meddle(plain.storage()), second.meddle(playback));
      playback.finish();
      ASSERT_EQ(layout_of(plain), layout_of(parallel)) << size << " entities, round " << round;
      ASSERT_TRUE(std::ranges::equal(*plain_log.take(), *parallel_log.take()));
    }
  }
}

void churn(Entity self, const Count& count, Link* link, Random random, Commands commands) {
  const std::uint64_t choice = random.bits() % 50;
  if (choice == 0) {
    commands.set(commands.instantiate(self), Count{count.value + 1});
    commands.destroy(self);
  } else if (choice == 1) {
    commands.add(self, Link{commands.create(Count{7})});
  } else if (choice == 2) {
    commands.after(0.01F).remove<Link>(self);
  } else if (choice == 3 && link != nullptr) {
    link->other = commands.create(Marked{});
  }
}

using LargePlayback = ScheduleFixture;

TEST_F(LargePlayback, ItGivesTheWorldThatOneThreadDoes) {
  module.components<Marked>();
  module.system<churn>("churn");
  world.create_many(100'000, Count{1});
  ASSERT_TRUE(detail::ParallelPlayback(world.storage(), pool).pays_for(1024));
  World copy = world.clone();
  JobPool one(1);
  Schedule on_one(copy, one, module);
  for (int tick = 0; tick < 3; ++tick) {
    schedule().tick();
    on_one.tick();
  }
  EXPECT_EQ(layout_of(world), layout_of(copy));
  EXPECT_EQ(schedule().skipped_commands(), on_one.skipped_commands());
}

TEST_F(LargePlayback, WhatCameBeforeACommandThatThrowsHasTakenEffect) {
  module.system<[](const Query<Entity, With<Count>>& all, Commands commands) {
    all.each([&](Entity entity) {
      if (entity.index() < 2000) {
        commands.add(entity, Position{{1, 2, 3}});
      }
    });
    commands.destroy(CommandBuffer().writer().create());
  }>("s");
  const std::vector<Entity> entities = world.create_many(100'000, Count{4});
  EXPECT_THROWS(schedule().tick(), "outside the command buffer that created it");
  EXPECT_EQ(world.get<Position>(entities[1999]).y, 2);
  EXPECT_EQ(world.get<Count>(entities[1999]).value, 4);
}

}  // namespace
}  // namespace orrery::test
