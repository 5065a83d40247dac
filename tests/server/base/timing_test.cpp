#include <gtest/gtest.h>

#include "base/tick_clock.hpp"
#include "base/tick_times.hpp"
#include "runtime/serve.hpp"

namespace orrery::test {
namespace {

using namespace server;
using namespace std::chrono_literals;

constexpr TimePoint start{1h};

TEST(TickClock, LatenessDoesNotAccumulate) {
  TickClock clock(60, start);
  for (int tick = 1; tick < 60 * 3600; ++tick) {
    ASSERT_EQ(clock.advance(clock.deadline() + 10ms), 0U);
  }
  EXPECT_EQ(clock.deadline(), start + 1h);
}

TEST(TickClock, AfterAStallItCatchesUpAQuarterSecondAndDropsTheRest) {
  for (const std::chrono::milliseconds stall : {100ms, 10'000ms, 86'400'000ms * 3650}) {
    TickClock clock(100, start);
    const TimePoint now = clock.deadline() + stall;
    std::uint64_t dropped = clock.advance(now);
    std::int64_t caught_up = 0;
    for (; clock.deadline() <= now; ++caught_up) {
      dropped += clock.advance(now);
    }
    EXPECT_EQ(caught_up, std::min<std::int64_t>(stall / 10ms, 25));
    EXPECT_EQ(static_cast<std::int64_t>(dropped) + caught_up, stall / 10ms);
  }
}

TEST(TickTimes, PercentilesAreOfTheWholeRunHoweverLong) {
  for (const int count : {100, 1'000'000}) {
    TickTimes times;
    for (int tick = 1; tick <= count; ++tick) {
      times.add(100'000'000ns / count * tick);
    }
    EXPECT_NEAR(times.summary().p50, 50, 0.4);
    EXPECT_NEAR(times.summary().p99, 99, 0.4);
    EXPECT_EQ(times.summary().max, 100);
  }
  EXPECT_EQ(TickTimes().summary().p50, 0);
}

TEST(SnapshotRate, TheIntervalIsTheNearestWholeNumberOfTicks) {
  EXPECT_EQ(ticks_per_snapshot(60, 20), 3U);
  EXPECT_EQ(ticks_per_snapshot(60, 25), 2U);
  EXPECT_EQ(ticks_per_snapshot(60, 16), 4U);
  EXPECT_EQ(ticks_per_snapshot(10, 1000), 1U);
}

}  // namespace
}  // namespace orrery::test
