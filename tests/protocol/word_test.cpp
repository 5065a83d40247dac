#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include <orrery/protocol/quantise.hpp>

namespace orrery::test {
namespace {

using namespace protocol;

double through(double value, ValueKind kind, double step) {
  const FieldSchema field{"x", kind, step};
  return to_number(quantise(value, field), field);
}

TEST(Word, AQuantisedValueIsWithinHalfAStep) {
  for (int index = -5000; index < 5000; ++index) {
    const double value = index * 200.00037;
    ASSERT_NEAR(through(value, ValueKind::float64, 0.001), value, 0.0005 + 1e-9);
  }
  EXPECT_EQ(through(1.2341, ValueKind::float32, 0.001), 1.234);
}

TEST(Word, WithNoStepAValueIsExact) {
  EXPECT_EQ(through(0.1F, ValueKind::float32, 0), 0.1F);
  EXPECT_EQ(through(-1e-310, ValueKind::float64, 0), -1e-310);
}

TEST(Word, NanAndInfinitySurviveAndHugeValuesSaturate) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const double step : {0.0, 0.001}) {
    EXPECT_TRUE(std::isnan(through(NAN, ValueKind::float32, step)));
    EXPECT_EQ(through(infinity, ValueKind::float32, step), infinity);
    EXPECT_EQ(through(-infinity, ValueKind::float64, step), -infinity);
  }
  EXPECT_EQ(through(-1e308, ValueKind::float64, 0.5), -0x1p61);
}

}  // namespace
}  // namespace orrery::test
