#include "histogram.hpp"

#include <gtest/gtest.h>

namespace orrery::test {
namespace {

TEST(Histogram, MergedPercentilesAreWithinOnePercent) {
  bots::Histogram low;
  bots::Histogram high;
  EXPECT_EQ(low.percentile_ms(50), 0);
  for (int milliseconds = 1; milliseconds <= 1000; ++milliseconds) {
    (milliseconds < 300 ? low : high).add(std::chrono::milliseconds(milliseconds));
  }
  low.merge(high);
  EXPECT_NEAR(low.percentile_ms(50), 500, 5);
  EXPECT_NEAR(low.percentile_ms(99), 990, 9.9);
}

TEST(Histogram, ExtremesLandInItsEndBuckets) {
  bots::Histogram histogram;
  histogram.add(std::chrono::nanoseconds(-5));
  histogram.add(std::chrono::nanoseconds::max());
  EXPECT_EQ(histogram.percentile_ms(50), 0);
  EXPECT_GT(histogram.percentile_ms(99), 1e7);
}

}  // namespace
}  // namespace orrery::test
