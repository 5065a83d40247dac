#include <cmath>

#include <gtest/gtest.h>

#include <orrery/ecs/math.hpp>
#include <orrery/ecs/noise.hpp>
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
  v *= 4;
  v /= 2;
  EXPECT_EQ(-v, (-2 * Vec3{3, 7, 7}));
}

TEST(Math, QuaternionsAreRightHandedAndComposeRightToLeft) {
  const Quat yaw = axis_angle(up, pi / 2);
  const Quat pitch = axis_angle({1, 0, 0}, pi / 2);
  EXPECT_LT(length(yaw * Vec3{1, 0, 0} - Vec3{0, 0, -1}), 1e-6);
  EXPECT_LT(length((yaw * pitch) * up - Vec3{1, 0, 0}), 1e-6);
  EXPECT_EQ(normalize(Quat{0, 0, 0, 4}), Quat{});
}

TEST(Math, AWrappedAngleIsInOneTurn) {
  EXPECT_NEAR(wrap_angle(-pi / 2), 1.5 * pi, 1e-6);
  EXPECT_NEAR(wrap_angle(1000), std::fmod(1000, 2 * std::numbers::pi), 1e-6);
  EXPECT_EQ(wrap_angle(-1e-20F), 0);
  EXPECT_EQ(wrap_angle(1), 1);
}

TEST(Math, NoiseIsSmoothBoundedAndZeroOnTheLattice) {
  float highest = 0;
  for (int step = -20'000; step < 20'000; ++step) {
    const float x = static_cast<float>(step) * 0.01F;
    const float value = noise(x, 0.37F * x);
    ASSERT_LE(std::abs(value), 1);
    ASSERT_NEAR(noise(x + 0.001F, (0.37F * x) + 0.001F), value, 0.006);
    highest = std::max(highest, value);
  }
  EXPECT_GT(highest, 0.6);
  EXPECT_EQ(noise(-3, 7), 0);
}

}  // namespace
}  // namespace orrery::test
