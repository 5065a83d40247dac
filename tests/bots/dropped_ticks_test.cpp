#include "dropped_ticks.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace orrery::bots {
namespace {

struct Conditions {
  double longest_trip = 0;
  double clock_speed = 1;
  /// The server drops 3 ticks this often, in the first 50 s.
  double seconds_between_drops = 1e9;
};

/// What a minute of overlapping pings shows, taken in the order in which they come back.
double counted(const Conditions& conditions) {
  const auto at = [](double seconds) {
    return std::chrono::steady_clock::time_point(
        std::chrono::nanoseconds(static_cast<std::int64_t>((seconds + 1000) * 1e9)));
  };
  std::mt19937 random(7);
  std::uniform_real_distribution one_way(1e-5, conditions.longest_trip / 2);
  std::vector<DroppedTicks::Reading> readings;
  for (int ping = 0; ping < 6000; ++ping) {
    const double now = ping / 100.0;
    const double lost = std::floor(std::min(now, 50.0) / conditions.seconds_between_drops) * 3 / 60;
    readings.push_back({1, 60, at(now - one_way(random)), at(now + one_way(random)),
                        static_cast<std::uint64_t>(((now * conditions.clock_speed) - lost) * 1e9)});
  }
  std::ranges::sort(readings, {}, &DroppedTicks::Reading::latest);
  DroppedTicks gauge;
  double total = 0;
  for (const DroppedTicks::Reading& reading : readings) {
    total += gauge.add(reading);
  }
  return total;
}

TEST(DroppedTicks, NeitherJitterNorDriftIsTakenForThem) {
  EXPECT_EQ(counted({.longest_trip = 0.5}), 0);
  EXPECT_EQ(counted({.longest_trip = 1e-4, .clock_speed = 1 - 400e-6}), 0);
}

TEST(DroppedTicks, TheCountIsExactOnAFastLinkAndNeverTooHighOnASlowOne) {
  EXPECT_EQ(counted({.longest_trip = 0.004, .seconds_between_drops = 5}), 30);
  const double slow = counted({.longest_trip = 0.2, .seconds_between_drops = 5});
  EXPECT_LE(slow, 30);
  EXPECT_GE(slow, 30 - (0.2 * 60));
}

TEST(DroppedTicks, AWorldThatRestartsHasDroppedNone) {
  DroppedTicks gauge;
  const auto first = std::chrono::steady_clock::now();
  const auto second = first + std::chrono::seconds(1);
  EXPECT_EQ(gauge.add({1, 60, first, first, 90'000'000'000}), 0);
  EXPECT_EQ(gauge.add({2, 60, second, second, 0}), 0);
}

}  // namespace
}  // namespace orrery::bots
