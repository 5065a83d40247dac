#include "runtime/tick_scheduler.hpp"

#include <deque>
#include <latch>

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/eventually.hpp"

namespace orrery::test {
namespace {

using namespace server;
using namespace std::chrono_literals;

/// What a turn adds here passes for its own thread alone, so no other turn seems long for it.
thread_local Clock::duration pretended_work{};

int niceness_of(pid_t thread) { return getpriority(PRIO_PROCESS, static_cast<id_t>(thread)); }

/// One shared thread, and a clock that stands still unless a test moves it.
class TickSchedule : public testing::Test {
 protected:
  /// Its turns are always due, and their period is 20 ms.
  struct Room {
    std::atomic<Clock::duration> cost{};
    std::atomic<bool> stuck = false;
    std::atomic<int> turns = 0;
    std::atomic<pid_t> thread = 0;
    std::atomic<int> niceness = 0;
    std::atomic<int> ends = 0;
    TickScheduler::Handle handle;
  };

  Room& add(Clock::duration cost, bool stuck = false) {
    Room& room = rooms.emplace_back();
    room.cost = cost;
    room.stuck = stuck;
    const auto turn = [this, &room] {
      room.thread = gettid();
      room.niceness = niceness_of(gettid());
      ++room.turns;
      room.stuck.wait(true);
      pretended_work += room.cost.load();
      std::this_thread::yield();
      return next_deadline();
    };
    room.handle = scheduler.add({20ms, next_deadline(), turn, [&room] { ++room.ends; }});
    return room;
  }

  static bool takes_turns(const Room& room, int count = 50) {
    return eventually([&, goal = room.turns + count] { return room.turns >= goal; });
  }

  void TearDown() override {
    for (Room& room : rooms) {
      scheduler.end(room.handle);
      room.stuck = false;
      room.stuck.notify_all();
    }
    for (const Room& room : rooms) {
      EXPECT_TRUE(eventually([&] { return room.ends == 1; }));
    }
  }

  TimePoint next_deadline() { return TimePoint(std::chrono::nanoseconds(++deadlines)); }

  const int usual = niceness_of(gettid());
  const int lowered = std::min(usual + TickScheduler::lowered_by, 19);
  std::atomic<std::int64_t> deadlines = 0;
  std::atomic<TimePoint> time{TimePoint(1h)};
  std::deque<Room> rooms;
  TickScheduler scheduler{1, [this] { return time.load() + pretended_work; }};
};

TEST_F(TickSchedule, TheEarliestDeadlineGoesFirst) {
  std::latch all_added(1);
  std::latch all_ended(3);
  std::vector<TimePoint> served;
  for (const auto period : {30ms, 70ms, 110ms}) {
    const auto turn = [&, period, due = TimePoint(period)]() mutable {
      all_added.wait();
      served.push_back(std::exchange(due, due + period));
      return due <= TimePoint(1s) ? std::optional(due) : std::nullopt;
    };
    scheduler.add({period, TimePoint(period), turn, [&] { all_ended.count_down(); }});
  }
  all_added.count_down();
  all_ended.wait();
  EXPECT_EQ(served.size(), 33U + 14U + 9U);
  EXPECT_TRUE(std::ranges::is_sorted(served));
}

TEST_F(TickSchedule, InACrowdAnUnwatchedWorldTakesAllItsTurnsInBurstsAndAWatchedOneOnTime) {
  const TimePoint start = time;
  std::atomic<int> watched = 0;
  std::atomic<int> unwatched = 0;
  std::vector<TickScheduler::Handle> handles;
  std::latch all_ended(TickScheduler::crowd);
  const auto add_task = [&](std::atomic<int>& turns, TimePoint first) {
    handles.push_back(
        scheduler.add({10ms, first, [&turns, first] { return first + (++turns * 10ms); },
                       [&] { all_ended.count_down(); },
                       [is_unwatched = &turns == &unwatched] { return is_unwatched; }}));
  };
  while (handles.size() < TickScheduler::crowd - 2) {
    add_task(watched, start + 1h);
  }
  add_task(watched, start + 1ms);
  add_task(unwatched, start);
  for (int turn = 0; turn <= 20; ++turn) {
    time = start + (turn * 10ms) + 1ms;
    EXPECT_TRUE(eventually([&] { return watched == turn + 1; }));
    EXPECT_EQ(unwatched, 1 + (turn / 10 * 10));
  }
  for (const TickScheduler::Handle& handle : handles) {
    scheduler.end(handle);
  }
  all_ended.wait();
}

TEST_F(TickSchedule, ATaskThatIsEndedDoesNotWaitForItsDeadline) {
  bool ended = false;
  const auto turn = [] {
    ADD_FAILURE() << "it is not due";
    return std::optional<TimePoint>();
  };
  scheduler.end(scheduler.add({1h, TimePoint(2h), turn, [&] { ended = true; }}));
  EXPECT_TRUE(ended);
}

TEST_F(TickSchedule, TurnsThatNeverEndAreLoweredAndTheRestGoOn) {
  const Room& healthy = add({});
  for (int count = 0; count < 4; ++count) {
    const Room& stuck = add({}, true);
    ASSERT_TRUE(eventually([&] {
      time = time.load() + TickScheduler::patience;
      return stuck.turns == 1 && niceness_of(stuck.thread) == lowered;
    }));
  }
  EXPECT_TRUE(eventually([&] { return takes_turns(healthy) && healthy.niceness == usual; }));
}

TEST_F(TickSchedule, AWorldThatOverrunsIsLoweredAndComesBackOnceItBehaves) {
  const Room& healthy = add({});
  Room& slow = add(30ms);
  ASSERT_TRUE(takes_turns(slow));
  ASSERT_TRUE(takes_turns(healthy));
  EXPECT_EQ(slow.niceness, lowered);
  EXPECT_EQ(healthy.niceness, usual);
  EXPECT_NE(slow.thread, healthy.thread);

  slow.cost = Clock::duration{};
  ASSERT_TRUE(takes_turns(slow));
  ASSERT_TRUE(takes_turns(healthy));
  EXPECT_EQ(slow.niceness, usual);
  EXPECT_EQ(slow.thread, healthy.thread);
}

TEST_F(TickSchedule, AHeavyWorldThatKeepsItsRateHasItsOwnThreadAtTheUsualPriority) {
  const Room& healthy = add({});
  const Room& heavy = add(15ms);
  ASSERT_TRUE(takes_turns(heavy));
  ASSERT_TRUE(takes_turns(healthy));
  EXPECT_EQ(heavy.niceness, usual);
  EXPECT_NE(heavy.thread, healthy.thread);
}

TEST_F(TickSchedule, AWorldIsLoweredOnlyWhileThatHelpsAnother) {
  const Room& slow = add(30ms);
  ASSERT_TRUE(takes_turns(slow));
  EXPECT_EQ(slow.niceness, usual);

  const Room& healthy = add({});
  ASSERT_TRUE(takes_turns(slow));
  EXPECT_EQ(slow.niceness, lowered);

  scheduler.end(healthy.handle);
  ASSERT_TRUE(eventually([&] { return healthy.ends == 1; }));
  ASSERT_TRUE(takes_turns(slow));
  EXPECT_EQ(slow.niceness, usual);
}

}  // namespace
}  // namespace orrery::test
