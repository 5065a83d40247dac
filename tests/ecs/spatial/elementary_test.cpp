#include <gtest/gtest.h>

#include <orrery/ecs/elementary.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

testing::AssertionResult within_stated_error(float found, Real expected) {
  const auto rounded = static_cast<float>(expected);
  const Real ulp = std::ldexp(1.L, std::max(std::ilogb(expected), -126) - 23);
  const bool close = found == rounded || std::abs(found - expected) < 0.6L * ulp;
  if (std::isnan(expected) ? std::isnan(found)
                           : close && std::signbit(found) == std::signbit(expected)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << found << " is not " << expected;
}

/// The special values, floats of every size, and as many again from an everyday range.
std::vector<float> arguments_around(float low, float high) {
  std::vector values = special_floats();
  Random random(1);
  for (int sample = 0; sample < 20'000; ++sample) {
    values.insert(values.end(), {any_float(random), random.uniform(low, high)});
  }
  return values;
}

TEST(Elementary, TangentIsWithinItsStatedErrorAndFiniteBeyondIt) {
  for (const float x : arguments_around(-7, 7)) {
    if (std::abs(x) <= 1e6F || !std::isfinite(x)) {
      ASSERT_TRUE(within_stated_error(tangent(x), std::tan(Real{x}))) << x;
    } else {
      ASSERT_TRUE(std::isfinite(tangent(x))) << x;
    }
  }
}

TEST(Elementary, TangentIsWithinItsStatedErrorAtItsZerosAndPoles) {
  for (int quarters = 1; quarters < 636'000; quarters += 1 + (quarters / 1000)) {
    const auto x = static_cast<float>(quarters * std::numbers::pi / 2);
    ASSERT_TRUE(within_stated_error(tangent(x), std::tan(Real{x}))) << x;
  }
}

TEST(Elementary, ArcSineAndArcCosineClampAndAreWithinTheirStatedError) {
  for (const float x : arguments_around(-1, 1)) {
    const Real inside = std::abs(x) > 1 ? std::copysign(1.F, x) : x;
    ASSERT_TRUE(within_stated_error(arc_sine(x), std::asin(inside))) << x;
    ASSERT_TRUE(within_stated_error(arc_cosine(x), std::acos(inside))) << x;
  }
}

TEST(Elementary, ArcTangentIsWithinItsStatedError) {
  Random random(2);
  for (const float y : arguments_around(-1, 1)) {
    ASSERT_TRUE(within_stated_error(arc_tangent(y), std::atan(Real{y}))) << y;
    for (const float x : {any_float(random), y * random.uniform(-3, 3)}) {
      ASSERT_TRUE(within_stated_error(arc_tangent(y, x), std::atan2(Real{y}, x))) << y << ' ' << x;
    }
  }
}

TEST(Elementary, ExponentialAndLogarithmAreWithinTheirStatedError) {
  for (const float x : arguments_around(-110, 90)) {
    ASSERT_TRUE(within_stated_error(exponential(x), std::exp(Real{x}))) << x;
  }
  for (const float x : arguments_around(0.5F, 2)) {
    ASSERT_TRUE(within_stated_error(logarithm(x), std::log(Real{x}))) << x;
  }
}

TEST(Elementary, PowerIsWithinItsStatedErrorFromUnderflowToOverflow) {
  Random random(2);
  for (const float x : arguments_around(0.5F, 2)) {
    const float exponent = random.uniform(-155, 130) / std::log2(std::abs(x));
    for (const float y : {exponent, std::round(exponent)}) {
      ASSERT_TRUE(within_stated_error(power(x, y), std::pow(Real{x}, y))) << x << ' ' << y;
    }
  }
}

TEST(Elementary, PairsOfSpecialValuesGiveWhatTheyGiveInC) {
  for (const float a : special_floats()) {
    for (const float b : special_floats()) {
      ASSERT_TRUE(within_stated_error(power(a, b), std::pow(Real{a}, b))) << a << ' ' << b;
      ASSERT_TRUE(within_stated_error(arc_tangent(a, b), std::atan2(Real{a}, b))) << a << ' ' << b;
    }
  }
}

TEST(Elementary, AResultThatAFloatCanHoldIsExact) {
  for (int whole = -255; whole <= 255; ++whole) {
    const auto x = static_cast<float>(whole);
    ASSERT_EQ(power(x, 3), x * x * x);
    ASSERT_EQ(power(x * x, 0.5F), std::abs(x));
    ASSERT_EQ(power(2, x), std::ldexp(1.F, whole));
  }
  static_assert(power(10, 3) == 1000 && exponential(0) == 1 && logarithm(1) == 0);
  static_assert(tangent(0) == 0 && arc_tangent(0, -1) == pi);
}

TEST(Elementary, ClampingKeepsWhatIsInRangeAndNaN) {
  static_assert(clamped(-3, 1, 2) == 1 && clamped(1.5F, 1, 2) == 1.5F && clamped(3, 1, 2) == 2);
  EXPECT_TRUE(std::isnan(clamped(not_a_number, 1, 2)));
}

}  // namespace
}  // namespace orrery::test::maths
