#include <atomic>
#include <latch>
#include <mutex>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include <orrery/ecs/detail/job_help.hpp>
#include <orrery/ecs/job_pool.hpp>

#include "support/throws.hpp"

namespace orrery::test {
namespace {

TEST(JobPool, EachIndexRunsOnceAndNoLaneIsShared) {
  for (const unsigned threads : {1U, 2U, 5U}) {
    JobPool pool(threads);
    for (std::size_t count = 0; count < 200; ++count) {
      std::vector<int> runs(count);
      std::vector<std::atomic<bool>> busy(threads);
      pool.parallel_for(count, [&](std::size_t index, unsigned lane) {
        EXPECT_FALSE(busy.at(lane).exchange(true));
        ++runs[index];
        busy[lane] = false;
      });
      ASSERT_EQ(runs, std::vector(count, 1));
    }
  }
}

TEST(JobPool, AllItsThreadsWorkAtOnceTheCallerIncluded) {
  JobPool pool(4);
  std::latch together(4);
  std::atomic<int> on_caller = 0;
  const auto caller = std::this_thread::get_id();
  pool.parallel_for(4, [&](std::size_t, unsigned) {
    together.arrive_and_wait();
    on_caller += std::this_thread::get_id() == caller ? 1 : 0;
  });
  EXPECT_EQ(on_caller, 1);
}

TEST(JobPool, TheLowestFailureReachesTheCallerAndThePoolSurvives) {
  JobPool pool(3);
  std::atomic<int> runs = 0;
  const auto job = [&](std::size_t index, unsigned) {
    ++runs;
    if (index % 10 == 7) {
      throw std::runtime_error("<" + std::to_string(index) + ">");
    }
  };
  EXPECT_THROWS(pool.parallel_for(100, job), "<7>");
  pool.parallel_for(5, job);
  EXPECT_EQ(runs, 105);
}

TEST(JobPool, JobsAndOtherThreadsMaySubmitToo) {
  JobPool pool(3);
  std::atomic<int> runs = 0;
  const auto nested = [&] {
    pool.parallel_for(20, [&](std::size_t, unsigned) {
      pool.parallel_for(20, [&](std::size_t, unsigned) { ++runs; });
    });
  };
  std::jthread other(nested);
  nested();
  other.join();
  EXPECT_EQ(runs, 800);
}

TEST(JobPool, AThreadIsHelpedByTheWorkersThatItChose) {
  JobPool pool(3);
  std::atomic<detail::JobHelp> help = detail::JobHelp::usual;
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const auto count_threads = [&](detail::JobHelp chosen, std::ptrdiff_t at_once) {
    help = chosen;
    std::latch together(at_once);
    pool.parallel_for(3, [&](std::size_t index, unsigned) {
      if (std::cmp_less(index, at_once)) {
        together.arrive_and_wait();
      }
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
    });
    return threads.size();
  };
  std::jthread([&] {
    detail::choose_job_help(help);
    EXPECT_EQ(count_threads(detail::JobHelp::none, 1), 1U);
    EXPECT_EQ(count_threads(detail::JobHelp::usual, 3), 3U);
    EXPECT_EQ(count_threads(detail::JobHelp::background, 3), 5U);
    EXPECT_EQ(count_threads(detail::JobHelp::usual, 3), 5U);
  }).join();
}

TEST(JobPool, ItsSizeHasLimits) {
  EXPECT_THROWS(JobPool(0), "1 to 256 threads");
  EXPECT_THROWS(JobPool(257), "1 to 256 threads");
}

}  // namespace
}  // namespace orrery::test
