#include <gtest/gtest.h>

#include <orrery/ecs/rotations.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

constexpr Real stated_radians = 2e-6L;

struct ExactQuat {
  Exact axis;
  Real w = 1;

  ExactQuat operator*(const ExactQuat& q) const {
    return {q.axis * w + axis * q.w + axis.cross(q.axis), (w * q.w) - axis.dot(q.axis)};
  }
  [[nodiscard]] ExactQuat undone() const { return {axis * -1, w}; }
  [[nodiscard]] Exact turned(const Vec3& v) const {
    return (*this * ExactQuat{exact(v), 0} * undone()).axis;
  }
  [[nodiscard]] Real angle() const { return 2 * std::atan2(axis.length(), std::abs(w)); }
  [[nodiscard]] Real length() const { return std::hypot(axis.length(), w); }
};

ExactQuat exact_quat(const Quat& q) { return {{q.x, q.y, q.z}, q.w}; }

Real radians_off(const Quat& found, const ExactQuat& expected) {
  const bool is_unit = std::abs(exact_quat(found).length() - 1) < 3e-7L;
  return is_unit ? (exact_quat(found).undone() * expected).angle() : HUGE_VALL;
}

ExactQuat exact_turn(const Exact& axis, Real radians) {
  return {axis.unit() * std::sin(radians / 2), std::cos(radians / 2)};
}

Quat negative(const Quat& q) { return {-q.x, -q.y, -q.z, -q.w}; }

TEST(Rotations, AnInverseUndoesAndAxisAndAngleRebuild) {
  Random random(1);
  for (int sample = 0; sample < 5000; ++sample) {
    const Quat q = any_rotation(random);
    ASSERT_LE((exact_quat(inverse(q)) * exact_quat(q)).angle(), 1e-15);
    const auto [axis, radians] = to_axis_angle(q);
    ASSERT_LE(radians, pi);
    ASSERT_LE(radians_off(q, exact_turn(exact(axis), radians)), stated_radians);
  }
}

TEST(Rotations, TurnsBetweenTwoGoTheShorterWayWithinTheStatedError) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Quat a = any_rotation(random);
    const Vec3 axis = normalize(any_vector(random));
    const Quat near = normalize(a * axis_angle(axis, any_scale(random, 8) * 0x1p-8F));
    for (const Quat& b : {any_rotation(random), near, negative(near)}) {
      const ExactQuat whole = exact_quat(a).undone() * exact_quat(b);
      const auto after = [&](Real radians) {
        return exact_quat(a) * exact_turn(whole.axis * whole.w, radians);
      };
      const float t = random.uniform();
      ASSERT_LE(std::abs(angle_between(a, b) - whole.angle()), stated_radians);
      ASSERT_LE(radians_off(slerp(a, b, t), after(whole.angle() * t)), stated_radians);
      ASSERT_LE(radians_off(rotate_towards(a, b, t), after(std::min<Real>(whole.angle(), t))),
                stated_radians);
      ASSERT_EQ(rotate_towards(a, b, angle_between(a, b)), b);
    }
  }
}

TEST(Rotations, FeedingAResultBackInKeepsItsLength) {
  Random random(1);
  Quat q;
  for (int tick = 0; tick < 10'000; ++tick) {
    q = slerp(q, any_rotation(random), 0.01F);
    ASSERT_LE(std::abs(exact_quat(q).length() - 1), 1e-7);
  }
}

TEST(Rotations, FromToIsTheSmallestTurnAlsoBetweenNearlyOppositeDirections) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 v = any_vector(random);
    const Vec3 a = v * any_scale(random, 100);
    for (const Vec3& w :
         {any_vector(random), any_vector_near(random, v), any_vector_near(random, -v)}) {
      const Vec3 b = w * any_scale(random, 100);
      const ExactQuat found = exact_quat(from_to_rotation(a, b));
      ASSERT_LE(found.turned(a).angle_to(exact(b)), stated_radians);
      ASSERT_LE(std::abs(found.angle() - exact(a).angle_to(exact(b))), stated_radians);
    }
  }
}

TEST(Rotations, ALookTurnsZToTheDirectionAndKeepsXLevel) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 upwards = any_vector(random);
    for (const Vec3& v : {any_vector(random), any_vector_near(random, upwards)}) {
      const Vec3 direction = v * any_scale(random, 100);
      const ExactQuat found = exact_quat(look_rotation(direction, upwards));
      const Exact side = exact(upwards).cross(exact(direction));
      ASSERT_LE(std::abs(found.length() - 1), 3e-7);
      ASSERT_LE(found.turned(along_z).angle_to(exact(direction)), stated_radians);
      ASSERT_LE(found.turned(along_x).angle_to(side), stated_radians);
    }
  }
  EXPECT_EQ(look_rotation(along_z), Quat{});
}

TEST(Rotations, DegenerateDirectionsGiveTheStatedTurn) {
  const auto is_turn = [](const Quat& q, const Vec3& axis, float radians) {
    return radians_off(q, exact_turn(exact(axis), radians)) < stated_radians;
  };
  EXPECT_EQ(look_rotation({}), Quat{});
  EXPECT_EQ(look_rotation({not_a_number, 0, 0}), Quat{});
  EXPECT_TRUE(is_turn(look_rotation(up), along_x, -pi / 2));
  EXPECT_TRUE(is_turn(look_rotation(-up), along_x, pi / 2));
  EXPECT_TRUE(is_turn(look_rotation(-along_z), up, pi));
  EXPECT_LT(distance(look_rotation(along_x, {}) * along_z, along_x), 1e-6);

  EXPECT_EQ(from_to_rotation({}, -up), Quat{});
  EXPECT_EQ(from_to_rotation(up, {}), Quat{});
  EXPECT_EQ(from_to_rotation(up, up * 3), Quat{});
  EXPECT_TRUE(is_turn(from_to_rotation({1, 0, 2}, {-1, 0, -2}), up, pi));
  EXPECT_TRUE(is_turn(from_to_rotation(up, -up), along_x, pi));
}

TEST(Rotations, DegenerateQuaternionsGiveTheStatedTurn) {
  const Quat q = axis_angle(normalize(Vec3{1, 2, 3}), 1);
  constexpr Quat zero{0, 0, 0, 0};
  EXPECT_LE(radians_off(slerp(q, q, 0.5F), exact_quat(q)), stated_radians);
  EXPECT_LE(radians_off(slerp(q, negative(q), 0.5F), exact_quat(q)), stated_radians);
  EXPECT_LE(radians_off(slerp({}, {0, 1, 0, 0}, 0.5F), exact_turn(exact(up), pi / 2)),
            stated_radians);
  EXPECT_EQ(slerp(zero, zero, 0.5F), Quat{});
  EXPECT_EQ(rotate_towards({}, q, -1), Quat{});
  EXPECT_EQ(rotate_towards({}, q, infinite), q);
  EXPECT_EQ(to_axis_angle({}).axis, up);
  EXPECT_EQ(normalize_or(zero), Quat{});
  EXPECT_EQ(normalize_or(Quat{0, 0, 0, not_a_number}, q), q);
  EXPECT_EQ(normalize_or(Quat{largest, 0, 0, 0}), (Quat{1, 0, 0, 0}));
}

}  // namespace
}  // namespace orrery::test::maths
