#include <algorithm>
#include <iterator>

#include <gtest/gtest.h>

#include <orrery/ecs/position.hpp>
#include <orrery/ecs/vec2.hpp>
#include <orrery/ecs/vectors.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

TEST(Vectors, DistancesAreWithinTheirStatedError) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const float scale = any_scale(random, 50);
    const Vec3 a = any_vector(random, scale);
    const Vec3 b = any_vector(random, scale);
    const Real expected = (exact(a) - exact(b)).length();
    ASSERT_LE(std::abs((distance(a, b) / expected) - 1), 3e-7);
    ASSERT_LE(std::abs((distance_squared(a, b) / (expected * expected)) - 1), 4e-7);
  }
}

TEST(Vectors, DirectionsAreWithinTheirStatedErrorAtAnyLength) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 v = any_vector(random, any_scale(random, 127));
    ASSERT_LE(miss(normalize_or(v), exact(v).unit()), 1e-7);
    ASSERT_LE(std::abs(exact(perpendicular(v)).length() - 1), 1e-7);
    ASSERT_LE(std::abs(exact(perpendicular(v)).dot(exact(v).unit())), 1e-7);
  }
  EXPECT_EQ(normalize_or(up * smallest), up);
  EXPECT_EQ(normalize_or(up * largest), up);
}

TEST(Vectors, APerpendicularChangesSmoothlyNearEachAxis) {
  Random random(1);
  for (const Vec3& axis : {along_x, up, along_z, -along_x, -up, -along_z}) {
    for (int sample = 0; sample < 100; ++sample) {
      ASSERT_LT(distance(perpendicular(axis + any_vector(random, 0.1F)), perpendicular(axis)), 0.2);
    }
  }
}

TEST(Vectors, AnglesAreWithinTheirStatedErrorAlsoWhenNearlyParallel) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 v = any_vector(random);
    const Vec3 a = v * any_scale(random, 120);
    for (const Vec3& w :
         {any_vector(random), any_vector_near(random, v), any_vector_near(random, -v)}) {
      const Vec3 b = w * any_scale(random, 120);
      ASSERT_LE(std::abs(angle_between(a, b) - exact(a).angle_to(exact(b))), 3e-7);
    }
  }
}

TEST(Vectors, ProjectionsAndReflectionsAreWithinTheirStatedError) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 v = any_vector(random, any_scale(random, 100));
    const Vec3 normal = any_vector(random, any_scale(random, 120));
    const Exact along = exact(normal).unit() * exact(normal).unit().dot(exact(v));
    ASSERT_LE(miss(project(v, normal), along), 1e-7 * exact(v).length());
    ASSERT_LE(miss(reflect(v, normal), exact(v) - along * 2), 1e-7 * exact(v).length());
  }
}

TEST(Vectors, InterpolationIsExactAtItsEndsAndWithinItsStatedErrorBetween) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 a = any_vector(random, any_scale(random, 30));
    const Vec3 b = any_vector(random, any_scale(random, 30));
    const float t = random.uniform(-2, 3);
    const Exact expected = exact(a) + (exact(b) - exact(a)) * t;
    const Real longest = std::max({exact(a).length(), exact(b).length(), expected.length()});
    ASSERT_LE(miss(interpolate(a, b, t), expected), 1e-7 * longest);
    ASSERT_EQ(interpolate(a, b, 0), a);
    ASSERT_EQ(interpolate(a, b, 1), b);
    ASSERT_EQ(interpolate(a, a, t), a);
  }
  static_assert(interpolate(-largest, largest, 0.5F) == 0);
}

TEST(Vectors, AMoveGoesItsStepOrLandsExactly) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const float scale = any_scale(random, 100);
    const Vec3 a = any_vector(random, scale);
    const Vec3 b = any_vector(random, scale);
    const float step = random.uniform(0, 2) * scale;
    const Exact way = exact(b) - exact(a);
    if (way.length() < step) {
      ASSERT_EQ(move_towards(a, b, step), b);
    } else {
      ASSERT_LE(miss(move_towards(a, b, step), exact(a) + way.unit() * step),
                1e-7 * std::max(exact(a).length(), exact(b).length()));
    }
  }
  static_assert(move_towards(1, 5, 3) == 4 && move_towards(1, -5, 3) == -2);
  static_assert(move_towards(1, 0.1F, 3) == 0.1F && move_towards(1, 5, -3) == 1);
  EXPECT_EQ(move_towards(up, along_x, infinite), along_x);
  EXPECT_EQ(clamp_length(Vec3{3, 0, 4}, 2.5F), (Vec3{1.5F, 0, 2}));
  EXPECT_EQ(clamp_length(Vec3{3, 0, 4}, 5), (Vec3{3, 0, 4}));
}

TEST(Vectors, DegenerateInputGivesTheStatedResult) {
  constexpr Vec3 zero;
  constexpr Vec3 v{-1, -2, -3};
  for (const Vec3& pointless : {zero, Vec3{infinite, 0, 0}, Vec3{1, not_a_number, 0}}) {
    EXPECT_EQ(normalize_or(pointless), zero);
    EXPECT_EQ(normalize_or(pointless, up), up);
  }
  EXPECT_EQ(perpendicular(zero), along_x);
  EXPECT_EQ(angle_between(zero, v), 0);
  EXPECT_EQ(project(v, zero), zero);
  EXPECT_EQ(reflect(v, zero), v);
  EXPECT_EQ(move_towards(v, v, 0), v);
  EXPECT_EQ(move_towards(v, v, largest), v);
  EXPECT_EQ(move_towards(v, up, -1), v);
  EXPECT_EQ(clamp_length(zero, 0), zero);
  EXPECT_EQ(clamp_length(v, -1), zero);
}

TEST(Vectors, AVec2GivesWhatAVec3InItsPlaneGives) {
  Random random(1);
  for (int sample = 0; sample < 1000; ++sample) {
    const Vec2 a = to_xz(any_vector(random));
    const Vec2 b = to_xz(any_vector(random));
    const float k = random.uniform(0.1F, 2);
    const Vec3 u{a.x, 0, a.y};
    const Vec3 v{b.x, 0, b.y};
    ASSERT_EQ(from_xz(a, k), u + up * k);
    ASSERT_EQ(to_xz(-u + k * v - u / k), -a + k * b - a / k);
    ASSERT_EQ((std::array{dot(a, b), cross(a, b), length(a), length_squared(a), distance(a, b),
                          distance_squared(a, b), angle_between(a, b)}),
              (std::array{dot(u, v), -cross(u, v).y, length(u), length_squared(u), distance(u, v),
                          distance_squared(u, v), angle_between(u, v)}));
    ASSERT_EQ(normalize(a), to_xz(normalize(u)));
    ASSERT_EQ(normalize_or(a), to_xz(normalize_or(u)));
    ASSERT_EQ(project(a, b), to_xz(project(u, v)));
    ASSERT_EQ(reflect(a, b), to_xz(reflect(u, v)));
    ASSERT_EQ(interpolate(a, b, k), to_xz(interpolate(u, v, k)));
    ASSERT_EQ(move_towards(a, b, k), to_xz(move_towards(u, v, k)));
    ASSERT_EQ(clamp_length(a, k), to_xz(clamp_length(u, k)));
  }
  Vec2 v{1, 2};
  v += Vec2{4, 6};
  v -= Vec2{1, 2};
  v *= 3;
  v /= 2;
  EXPECT_EQ(v, (Vec2{6, 9}));
  EXPECT_EQ(normalize_or(Vec2{}, v), v);
}

TEST(Vectors, AVec2TurnsFromXToY) {
  static_assert(perpendicular(Vec2{2, 1}) == Vec2{-1, 2});
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec2 v = to_xz(any_vector(random));
    const float angle = random.uniform(-8000, 8000);
    const Real to = std::atan2(Real{v.y}, v.x) + angle;
    const Real size = exact(from_xz(v)).length();
    ASSERT_LE(miss(from_xz(rotate(v, angle)), Exact{std::cos(to), 0, std::sin(to)} * size),
              4e-7 * size);
  }
}

TEST(Vectors, NoCallGoesToTheStandardLibraryByMistake) {
  using std::distance;
  const Position from{{1, 0, 0}};
  const Position to{{4, 4, 0}};
  EXPECT_EQ(distance(from, to), 5);
  const std::array path{from, to};
  EXPECT_EQ(distance(path.begin(), path.end()), 2);
}

}  // namespace
}  // namespace orrery::test::maths
