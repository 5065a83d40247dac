#include <deque>
#include <latch>

#include "runtime/host.hpp"
#include "server/persistence/kept_bank.hpp"
#include "support/eventually.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

struct Life {
  std::uint64_t durable = 0;
  int clean_stops = 0;
};

// A new world, a crash, a recovery, a clean stop and one more start, with checkpoints and pruning.
Life live(MemoryDisk& disk) {
  BankOptions options;
  options.save.kept_checkpoints = 2;
  Life life;
  for (const std::uint64_t last : {8U, 15U, 17U}) {
    try {
      KeptBank bank(disk.open(), options);
      EXPECT_GE(bank.tick(), life.durable);
      bank.run_to(last);
      life.durable = bank.recorder().durable_tick();
      if (last != 8) {
        bank.recorder().close();
        life = {last, life.clean_stops + 1};
      }
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr("No space left on device"));
    }
  }
  return life;
}

void expect_recovery(const MemoryDisk::Files& files, std::uint64_t durable) {
  MemoryDisk disk(files);
  KeptBank bank(disk.open());
  EXPECT_GE(bank.tick(), durable);
  EXPECT_EQ(bank.hash(), bank_hash_at(bank.tick()));
}

std::size_t calls_in_a_life() {
  MemoryDisk disk;
  EXPECT_EQ(live(disk).durable, 17U);
  return disk.calls();
}

TEST(Faults, WhereverTheDiskDiesNoDurableTickIsLost) {
  std::set<std::string> failed;
  for (std::size_t call = 0, calls = calls_in_a_life(); call <= calls && !HasFailure(); ++call) {
    SCOPED_TRACE(call);
    MemoryDisk disk;
    disk.fail(call);
    const Life life = live(disk);
    expect_recovery(disk.files(), life.durable);
    expect_recovery(disk.after_power_cut(Random(call)), life.durable);
    failed.merge(disk.failed_calls());
  }
  EXPECT_THAT(failed, testing::ElementsAre("create", "remove", "rename", "sync",
                                           "sync the directory", "truncate", "write"));
}

TEST(Faults, AfterAnyOneFailedCallTheWorldBecomesSafeAgain) {
  for (std::size_t call = 0, calls = calls_in_a_life(); call < calls && !HasFailure(); ++call) {
    SCOPED_TRACE(call);
    MemoryDisk disk;
    disk.fail(call, call + 1);
    const Life life = live(disk);
    EXPECT_GE(life.clean_stops, 1);
    EXPECT_GE(life.durable, 15U);
    expect_recovery(disk.after_power_cut(Random(call)), life.durable);
  }
}

// An added world is upgraded, paused and resumed. Returns what it was known to be saved as, unless
// a change was under way.
std::optional<bool> upgrade_and_pause(MemoryDisk& disk, const BankOptions& options) {
  std::optional<bool> paused = false;
  try {
    KeptBank bank(disk.open(), options);
    for (const bool wanted : {true, false, true}) {
      paused.reset();
      bank.recorder().set_paused(wanted);
      bank.recorder().flush();
      if (!bank.recorder().trouble().empty()) {
        break;
      }
      paused = wanted;
    }
  } catch (const std::runtime_error& failure) {
    EXPECT_THAT(failure.what(), HasSubstr("No space left on device"));
  }
  return paused;
}

TEST(Faults, WhereverTheDiskDiesInAnUpgradeOrAPauseTheWorldComesBackAsItWasLeft) {
  BankOptions options{.application = bank::application("2"), .open = {.added = true}};
  options.save.kept_checkpoints = 2;
  const MemoryDisk::Files files = bank_stopped_at(14);
  bool failed = true;
  for (std::size_t call = 0; failed && !HasFailure(); ++call) {
    SCOPED_TRACE(call);
    MemoryDisk disk(files);
    disk.fail(call);
    const std::optional<bool> paused = upgrade_and_pause(disk, options);
    failed = !disk.failed_calls().empty();
    MemoryDisk after(disk.after_power_cut(Random(call)));
    KeptBank bank(after.open(), options);
    EXPECT_EQ(bank.hash(), bank_hash_at(14));
    EXPECT_TRUE(failed ? !paused || *paused == bank.recorder().paused() : bank.recorder().paused());
  }
}

TEST(Faults, AFullDiskIsUnhealthyAtOnceAndRefusesCommandsOnlyOnceTheQueueIsFull) {
  MemoryDisk disk;
  BankOptions options;
  options.save.queue_bytes = 400;
  KeptBank bank(disk.open(), options);
  bank.run_to(4);
  disk.fail(disk.calls());
  bank.run_to(5);
  EXPECT_THAT(bank.recorder().trouble(), HasSubstr("No space left on device"));
  EXPECT_THAT(bank.recorder().refusal(), IsEmpty());
  bank.run_to(30);
  EXPECT_THAT(bank.recorder().refusal(), HasSubstr("cannot save"));
  EXPECT_EQ(bank.recorder().durable_tick(), 4U);
  EXPECT_GT(bank.recorder().lag(), server::Clock::duration{});

  disk.fail(MemoryDisk::never);
  bank.run_to(32);
  EXPECT_THAT(bank.recorder().trouble(), IsEmpty());
  EXPECT_THAT(bank.recorder().refusal(), IsEmpty());
  EXPECT_EQ(bank.recorder().durable_tick(), 32U);
  const server::Catalogue catalogue(*disk.open());
  EXPECT_EQ(catalogue.checkpoints.back().tick, 31U);
  EXPECT_EQ(catalogue.journals.back(), catalogue.checkpoints.back());
  expect_recovery(disk.after_power_cut(Random(1)), 32);
}

TEST(Faults, AStalledDiskHoldsUpNoTickAndWhatOverflowedIsSavedByACheckpoint) {
  MemoryDisk disk;
  BankOptions options;
  options.save.queue_bytes = 400;
  options.save.sync_milliseconds = 1;
  KeptBank bank(disk.open(), options);
  bank.run_to(2);
  disk.stall(true);
  for (server::TimePoint now = server::Clock::now(); bank.tick() < 40;) {
    bank::play_tick(bank.simulation());
    now += std::chrono::seconds(1);
    bank.recorder().commit(now);
  }
  EXPECT_EQ(bank.recorder().trouble(), "the disk has stalled");
  EXPECT_THAT(bank.recorder().refusal(), HasSubstr("cannot save"));
  EXPECT_EQ(bank.recorder().durable_tick(), 2U);

  disk.stall(false);
  bank.recorder().flush();
  EXPECT_LT(bank.recorder().durable_tick(), 30U) << "the queue must be bounded";
  expect_recovery(disk.after_power_cut(Random(1)), bank.recorder().durable_tick());
  bank.run_to(42);
  EXPECT_THAT(bank.recorder().trouble(), IsEmpty());
  expect_recovery(disk.after_power_cut(Random(2)), 42);
}

TEST(Faults, MoreStalledDisksThanThereAreThreadsKeepNoOtherWorldFromBeingSaved) {
  server::SaveThreads threads(1);
  BankOptions options{.threads = &threads};
  options.save.sync_milliseconds = 1;
  std::deque<MemoryDisk> disks(21);
  std::deque<KeptBank> banks;
  for (MemoryDisk& disk : disks) {
    KeptBank& bank = banks.emplace_back(disk.open(), options);
    disk.stall(&disk != &disks.back());
    bank::play_tick(bank.simulation());
    bank.recorder().commit(server::Clock::now());
  }
  banks.back().run_to(8);
  EXPECT_EQ(banks.back().recorder().durable_tick(), 8U);
  for (MemoryDisk& disk : disks) {
    disk.stall(false);
  }
}

// The pool's one thread takes jobs in the order of their times, so a job of ours shows by when a
// sync was due.
TEST(QuietJournal, OnlyATickThatSomethingWaitsForIsSyncedAtTheShortInterval) {
  using namespace std::chrono_literals;
  server::BlockingPool pool({.name = "test", .threads = 1, .most_threads = 1, .patience = 1h});
  MemoryDisk disk;
  const std::unique_ptr<server::Disk> handle = disk.open();
  server::DiskWriter writer(*handle, pool, {}, 5ms, 1);
  std::promise<std::string> checkpoint;
  checkpoint.set_value("");
  writer.start({.start = {1, 0}}, checkpoint.get_future(), true);
  const auto is_synced_soon = [&](const server::Group& group, bool hurried) {
    const server::TimePoint before = server::Clock::now();
    writer.flush();
    const server::TimePoint after = server::Clock::now();
    std::promise<std::uint64_t> durable;
    std::latch given(1);
    server::BlockingPool::Job gate(pool, [&] { given.wait(); });
    server::BlockingPool::Job probe(pool, [&] { durable.set_value(writer.status().durable_tick); });
    gate.run_at({});
    writer.append(group, after);
    if (hurried) {
      writer.hurry();
    }
    probe.run_at(hurried || !group.entries.empty() ? after + 6ms : before + 90ms);
    given.count_down();
    return durable.get_future().get() == group.reached;
  };
  EXPECT_FALSE(is_synced_soon({.reached = 1}, false));
  EXPECT_TRUE(is_synced_soon({.reached = 2}, true));
  EXPECT_TRUE(is_synced_soon({.reached = 3, .entries = "an entry"}, false));
  writer.append({.reached = 4}, server::Clock::now());
  EXPECT_TRUE(eventually([&] { return writer.status().durable_tick == 4; }));
}

TEST(Faults, AShortStallIsFollowedByACheckpoint) {
  MemoryDisk disk;
  KeptBank bank(disk.open());
  const server::TimePoint now = server::Clock::now();
  for (const server::TimePoint time : {now, now + std::chrono::hours(2)}) {
    bank::play_tick(bank.simulation());
    bank.recorder().commit(time);
  }
  EXPECT_EQ(bank.recorder().trouble(), "the disk has stalled");
  EXPECT_THAT(bank.recorder().refusal(), IsEmpty());
  bank.recorder().flush();
  bank.run_to(3);
  EXPECT_EQ(server::Catalogue(*disk.open()).checkpoints.back().tick, 3U);
}

TEST(Faults, AHostRefusesCommandsWhileItsRecorderDoes) {
  MemoryDisk disk;
  BankOptions options;
  options.save.queue_bytes = 10;
  KeptBank bank(disk.open(), options);
  server::Log log;
  server::Host host(bank.simulation(), options.application, {}, log, &bank.recorder());
  const auto tick_twice = [&] {
    for (int count = 0; count < 2; ++count) {
      host.tick();
      bank.recorder().flush();
    }
  };
  disk.fail(disk.calls());
  bank::play_tick(bank.simulation());
  tick_twice();
  EXPECT_THAT(host.sessions().refusal(), HasSubstr("cannot save"));
  EXPECT_EQ(host.state().durable_tick, 0U);
  disk.fail(MemoryDisk::never);
  tick_twice();
  EXPECT_THAT(host.sessions().refusal(), IsEmpty());
  EXPECT_GT(host.state().durable_tick, 0U);
}

TEST(Faults, AStopThatCannotSaveSaysSo) {
  MemoryDisk disk;
  KeptBank bank(disk.open());
  disk.fail(disk.calls());
  EXPECT_THROWS(bank.recorder().close(), "cannot write a checkpoint: cannot create");
}

}  // namespace
}  // namespace orrery::test
