#include <cmath>

#include <gtest/gtest.h>

#include <orrery/ecs/math.hpp>
#include <orrery/ecs/random.hpp>

namespace orrery::test {
namespace {

TEST(Math, SineAndCosineAreWithinTheirStatedError) {
  Random random(1);
  for (const float reach : {0.01F, 7.F, 8000.F}) {
    for (int sample = 0; sample < 100'000; ++sample) {
      const float angle = random.uniform(-reach, reach);
      const auto [sin, cos] = sin_cos(angle);
      ASSERT_NEAR(sin, std::sin(double{angle}), 2e-7) << angle;
      ASSERT_NEAR(cos, std::cos(double{angle}), 2e-7) << angle;
    }
  }
  static_assert(sin_cos(0).sin == 0 && sin_cos(0).cos == 1);
}

TEST(Math, VectorsFollowArithmetic) {
  Vec3 v{1, 2, 2};
  EXPECT_EQ(length(v), 3);
  EXPECT_EQ(dot(v, {4, 5, 6}), 26);
  v += v * 3;
  v -= Vec3{2, 2, 2} / 2;
  EXPECT_EQ(v, (Vec3{3, 7, 7}));
}

}  // namespace
}  // namespace orrery::test
