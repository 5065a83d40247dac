#include <atomic>
#include <latch>
#include <numeric>

#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

class JobHandles : public ScheduleFixture {
 protected:
  Jobs jobs{world, pool};
};

TEST_F(JobHandles, AJobWaitsForItsDependenciesAndCompleteRunsNoOthers) {
  std::vector<int> squares(1000);
  int offset = 0;
  int sum = 0;
  bool unrelated = false;
  const JobHandle filled = jobs.parallel_for("fill", squares.size(), [&](std::size_t index) {
    squares[index] = static_cast<int>(index * index);
  });
  const JobHandle set = jobs.single("set", [&] { offset = 7; });
  jobs.single("unrelated", [&] { unrelated = true; });
  const JobHandle summed = jobs.single(
      "sum", [&] { sum += std::accumulate(squares.begin(), squares.end(), offset); },
      jobs.combine({filled, set, JobHandle{}}));
  jobs.complete(summed);
  EXPECT_EQ(sum, (999 * 1000 * 1999 / 6) + 7);
  EXPECT_FALSE(unrelated);
  jobs.complete(summed);
  jobs.complete(jobs.single("later", [&] { sum = -sum; }, summed));
  jobs.complete_all();
  EXPECT_EQ(sum, -332833507);
  EXPECT_TRUE(unrelated);
}

TEST_F(JobHandles, ReadersWaitForTheLastWriterAndWritersForReadersToo) {
  const std::vector<Entity> entities = world.create_many(5000, Count{1}, Velocity{});
  jobs.each("double", Query<Count>(world), [](Count& count) { count.value *= 2; });
  jobs.each("copy", Query<const Count, Velocity>(world),
            [](const Count& count, Velocity& v) { v.x = static_cast<float>(count.value); });
  jobs.complete(jobs.each("clear", Query<std::span<Count>>(world),
                          [](std::span<Count> counts) { std::ranges::fill(counts, Count{}); }));
  for (const Entity entity : entities) {
    ASSERT_EQ(world.get<Velocity>(entity).x, 2);
    ASSERT_EQ(world.get<Count>(entity).value, 0);
  }
}

// Each waits for the others, so this ends only if all three run at once.
TEST_F(JobHandles, ReadersAndQueriesThatExcludeEachOtherRunSideBySide) {
  world.create(Count{}, Marked{}, Velocity{});
  world.create(Count{});
  std::latch together(3);
  const auto meet = [&](auto&...) { together.arrive_and_wait(); };
  jobs.each("marked", Query<Count, const Velocity, With<Marked>>(world), meet);
  jobs.each("unmarked", Query<Count, Without<Marked>>(world), meet);
  jobs.each("reader", Query<const Velocity>(world), meet);
  jobs.complete_all();
  EXPECT_TRUE(together.try_wait());
}

TEST_F(JobHandles, ARaceOrAStructuralChangeUnderAJobNamesItAndTheComponent) {
  const Entity entity = world.create(Count{}, Velocity{}, Shield{});
  jobs.each("move", Query<Count, const Velocity>(world), [](Count&, const Velocity&) {});
  EXPECT_THROWS(std::ignore = world.get<Count>(entity),
                "Count was read while job 'move' may write");
  EXPECT_THROWS(world.set(entity, Velocity{}), "Velocity was written while job 'move' may use");
  EXPECT_THROWS(Query<const Count>(world).each([](auto&) {}), "Count was read while job 'move'");
  EXPECT_THROWS(world.add<Marked>(entity),
                "a structural change of Marked was made under job 'move'");
  EXPECT_EQ(world.get<Velocity>(entity).x, 0);
  world.set(entity, Shield{1});
  jobs.complete_all();
  world.add<Marked>(entity);

  jobs.single("sneak", [&] { world.set(entity, Shield{}); });
  EXPECT_THROWS(jobs.complete_all(), "job 'sneak' failed: a race: Shield was written directly");
}

TEST_F(JobHandles, AnExceptionNamesItsJobDropsTheRestAndThePoolSurvives) {
  int runs = 0;
  const JobHandle failing = jobs.parallel_for("picky", 100, [](std::size_t index) {
    if (index == 42) {
      throw std::runtime_error("42");
    }
  });
  EXPECT_THROWS(
      jobs.complete(jobs.single("next", [&] { ++runs; }, failing)), "job 'picky' failed: 42");
  jobs.complete(jobs.single("again", [&] { runs += 10; }));
  EXPECT_EQ(runs, 10);
  EXPECT_TRUE(world.alive(world.create()));
}

TEST_F(JobHandles, MisuseIsRefused) {
  Jobs others(world, pool);
  EXPECT_THROWS(jobs.complete(others.single("other", [] {})), "other Jobs");
  EXPECT_THROWS(jobs.complete(jobs.single("nest", [&] { jobs.single("inner", [] {}); })),
                "a job cannot schedule");
  for (std::size_t count = 0; count < Jobs::max_pending; ++count) {
    jobs.single("many", [] {});
  }
  EXPECT_THROWS(jobs.single("more", [] {}), "at most 4096 jobs");
}

TEST_F(JobHandles, WhatJobsRecordIsInTheOrderOfTheirIndices) {
  CommandBuffer buffer(pool.threads());
  const Commands commands = buffer.writer();
  jobs.complete(jobs.parallel_for("spawn", 3000, [&](std::size_t index, const Job& job) {
    const std::pmr::vector<int> scratch(100, static_cast<int>(index), job.temp);
    commands.in(job).create(Count{scratch.back()});
  }));
  buffer.play(world);
  for (std::uint32_t index = 0; index < 3000; ++index) {
    ASSERT_EQ(world.get<Count>(Entity(index, 1)).value, static_cast<int>(index));
  }
}

using SystemsAndJobs = ScheduleFixture;

TEST_F(SystemsAndJobs, ASystemSchedulesJobsOverItsQueries) {
  module.system<[](Jobs& jobs, const Query<Entity, Count>& counts, Commands commands) {
    jobs.each("add", counts, [](Entity, Count& count) { count.value += 1; });
    jobs.complete(jobs.each("link", counts, [&](Entity self, Count& count, const Job& job) {
      commands.in(job).create(Link{self}, Shield{count.value});
    }));
  }>("both");
  module.system<[](Velocity& velocity) { ++velocity.x; }>("beside");
  world.create_many(2000, Count{4}, Velocity{});
  schedule().tick();
  for (std::uint32_t index = 0; index < 2000; ++index) {
    ASSERT_EQ(world.get<Link>(Entity(2000 + index, 1)).other, Entity(index, 1));
    ASSERT_EQ(world.get<Shield>(Entity(2000 + index, 1)).strength, 5);
  }
}

TEST_F(SystemsAndJobs, AJobsMistakesNameTheSystemToo) {
  module.system<[](Jobs& jobs, const Query<Count>& counts, const Time& time) {
    jobs.each("inner", counts, [](Count&) { throw std::runtime_error("no"); });
    if (time.tick == 1) {
      jobs.complete_all();
    } else if (time.tick == 2) {
      counts.each([](Count&) {});
    }
  }>("outer");
  world.create(Count{});
  EXPECT_THROWS(schedule().tick(), "system 'outer' failed: job 'inner' failed: no");
  EXPECT_THROWS(schedule().tick(), "system 'outer' failed: a race: Count was written while job");
  EXPECT_THROWS(schedule().tick(), "system 'outer' failed: it returned before job 'inner'");
}

TEST_F(SystemsAndJobs, AJobThatWouldRaceThroughItsSystemsParametersIsRefused) {
  module.system<[](Jobs& jobs, const Query<Entity, Count>& counts, Lookup<Count> read,
                   WritableLookup<Velocity> write, Commands commands, Allocators memory,
                   const Time& time) {
    jobs.complete(jobs.each("j", counts, [&](Entity self, Count& count) {
      // clang-format off
      switch (time.tick) {
        case 1: count = *read.find(self); break;
        case 2: ++write.find(self)->x; break;
        case 3: commands.create(); break;
        default: count.value = std::pmr::vector<int>(9, memory.temp)[0];
      }
      // clang-format on
    }));
  }>("s");
  world.create_many(1000, Count{}, Velocity{});
  EXPECT_THROWS(schedule().tick(), "Count was read while job 'j' may write it");
  EXPECT_THROWS(schedule().tick(), "Velocity was written directly while job 'j'");
  EXPECT_THROWS(schedule().tick(), "a job must record through `.in(job)`");
  EXPECT_THROWS(schedule().tick(), "a job cannot use its system's temp memory");
}

World* smuggled = nullptr;

TEST_F(SystemsAndJobs, ASystemThatReachesTheWorldBehindItsParametersIsCaught) {
  smuggled = &world;
  module.system<[](Entity self, Count& count) {
    if (count.value == 0) {
      smuggled->destroy(self);
    } else {
      count = smuggled->get<Count>(self);
    }
  }>("cheat");
  const Entity entity = world.create(Count{});
  EXPECT_THROWS(schedule().tick(),
                "a structural change was made under system 'cheat', which uses Count");
  world.set(entity, Count{1});
  EXPECT_THROWS(schedule().tick(), "Count was read while system 'cheat' may write it");
}

TEST_F(SystemsAndJobs, TempMemoryIsReusedAfterEachCallAndTickMemoryAfterEachTick) {
  module.system<[](Entity self, Buffer<Stop> log, Allocators allocators, ListWriter<int*> list) {
    const auto note = [&](std::pmr::memory_resource* memory) {
      void* address = memory->allocate(100'000, 256);
      log.push_back({static_cast<int>(reinterpret_cast<std::uintptr_t>(address)), self});
      return static_cast<int*>(address);
    };
    note(allocators.temp);
    list.push(new (note(allocators.tick)) int(static_cast<int>(self.index()) + 1));
    allocators.persistent->deallocate(note(allocators.persistent), 100'000, 256);
  }>("allocate");
  module.system<[](List<int*> list, Total& total) { total.value += (*list[0] * 10) + *list[1]; }>(
      "read");
  const std::vector<Entity> entities = world.create_many(2);
  world.add<Stop>(entities[0]);
  world.add<Stop>(entities[1]);
  const Entity total = world.create(Total{});
  schedule().tick();
  schedule().tick();
  const auto address = [&](std::size_t entity, std::size_t index) {
    return world.read_buffer<Stop>(entities[entity])[index].number;
  };
  EXPECT_EQ(address(0, 0), address(1, 0));
  EXPECT_NE(address(0, 1), address(1, 1));
  EXPECT_EQ(address(0, 1), address(0, 4));
  EXPECT_EQ(address(1, 1) % 256, 0);
  EXPECT_EQ(world.get<Total>(total).value, 24);
}

TEST_F(SystemsAndJobs, AQueueGivesEachValueOnceInIdOrder) {
  module.system<[](const Count& count, QueueWriter<int> queue) { queue.push(count.value); }>(
      "push");
  module.system<[](Queue<int> queue, Total& total) { total.value = queue.pop().value_or(0); }>(
      "one");
  module.system<[](Queue<int> queue, const Query<Buffer<Digit>>& logs) {
    while (const auto value = queue.pop()) {
      logs.each([&](Buffer<Digit> log) { log.push_back({*value}); });
    }
  }>("rest");
  const Entity log = world.create(Total{});
  world.add<Digit>(log);
  std::vector<int> rest(1999);
  std::iota(rest.begin(), rest.end(), 2);
  for (int value = 1; value <= 2000; ++value) {
    world.create(Count{value}, Team{value % 7});
  }
  schedule().tick();
  EXPECT_EQ(world.get<Total>(log).value, 1);
  EXPECT_EQ(digits_of(world.read_buffer<Digit>(log)), rest);
}

TEST_F(SystemsAndJobs, AMultiMapGivesAKeysValuesBySystemAndThenById) {
  module.system<[](const Count& count, const Link& link, MultiMapWriter<Entity, int> map) {
    map.add(link.other, count.value);
  }>("first");
  module.system<[](const Count& count, const Link& link, MultiMapWriter<Entity, int> map) {
    map.add(link.other, count.value + 10'000);
  }>("second");
  module.system<[](Entity self, Buffer<Digit> log, MultiMap<Entity, int> map) {
    for (const int value : map.find(self)) {
      log.push_back({value});
    }
  }>("read");
  const std::vector<Entity> keys = world.create_many(4);
  for (std::size_t index = 0; index < 3000; ++index) {
    world.add<Digit>(keys[index % 4]);
    world.create(Count{static_cast<int>(index)}, Link{keys[index % 3]},
                 Team{static_cast<int>(index % 7)});
  }
  schedule().tick();
  for (std::size_t key = 0; key < 4; ++key) {
    const std::vector<int> values = digits_of(world.read_buffer<Digit>(keys[key]));
    EXPECT_EQ(values.size(), key < 3 ? 2000U : 0U);
    EXPECT_TRUE(std::ranges::is_sorted(values));
  }
}

}  // namespace
}  // namespace orrery::test
