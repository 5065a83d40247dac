#include "base/blocking_pool.hpp"

#include <atomic>
#include <deque>
#include <latch>
#include <vector>

#include <gtest/gtest.h>

#include "support/eventually.hpp"

namespace orrery::test {
namespace {

using namespace server;
using namespace std::chrono_literals;

TEST(BlockingPool, JobsRunInTheOrderOfTheirEarliestTimes) {
  BlockingPool pool({.name = "test", .threads = 1, .most_threads = 1, .patience = 1h});
  std::latch all_given(1);
  std::latch all_run(3);
  std::vector<int> order;
  BlockingPool::Job gate(pool, [&] { all_given.wait(); });
  gate.run_at({});
  std::deque<BlockingPool::Job> jobs;
  for (const int number : {0, 1, 2, 3}) {
    jobs.emplace_back(pool, [&, number] {
      order.push_back(number);
      all_run.count_down();
    });
    jobs.back().run_at(Clock::now() + 1h);
  }
  jobs[0].run_at(TimePoint(3ns));
  jobs[1].run_at(TimePoint(1ns));
  jobs[2].run_at(TimePoint(2ns));
  jobs[1].run_at(TimePoint(4ns));
  all_given.count_down();
  all_run.wait();
  jobs.clear();
  EXPECT_EQ(order, (std::vector{1, 2, 0}));
}

TEST(BlockingPool, JobsThatAreStuckKeepNoOtherFromRunning) {
  BlockingPool pool({.name = "test", .threads = 1, .most_threads = 5, .patience = 1ms});
  std::latch all_running(5);
  std::atomic<int> returned = 0;
  std::deque<BlockingPool::Job> jobs;
  for (int count = 0; count < 5; ++count) {
    jobs.emplace_back(pool, [&] {
      all_running.arrive_and_wait();
      ++returned;
    });
    jobs.back().run_at({});
  }
  EXPECT_TRUE(eventually([&] { return returned == 5; }));
}

TEST(BlockingPool, AJobThatIsAskedForWhileItRunsRunsAgainAfterwards) {
  BlockingPool pool({.name = "test", .threads = 4, .most_threads = 4, .patience = 1h});
  std::atomic<bool> inside = false;
  std::atomic<int> runs = 0;
  BlockingPool::Job job(pool, [&] {
    EXPECT_FALSE(inside.exchange(true));
    job.run_at({});
    std::this_thread::yield();
    ++runs;
    inside = false;
  });
  job.run_at({});
  EXPECT_TRUE(eventually([&] { return runs > 100; }));
}

}  // namespace
}  // namespace orrery::test
