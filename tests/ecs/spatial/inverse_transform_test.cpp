#include <gtest/gtest.h>

#include <orrery/ecs/inverse_transform.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

LocalToWorld frame_of(const Vec3& x, const Vec3& y, const Vec3& z, const Vec3& at) {
  return {{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1}};
}

/// That of a turned child of a turned and scaled parent, which is sheared.
LocalToWorld any_frame(Random& random, const Vec3& scale) {
  const Quat parent = any_rotation(random);
  const Quat child = any_rotation(random);
  const LocalToWorld outer =
      frame_of(parent * along_x * scale.x, parent * up * scale.y, parent * along_z * scale.z, {});
  return frame_of(outer.direction(child * along_x), outer.direction(child * up),
                  outer.direction(child * along_z), any_vector(random, 1000));
}

/// By Cramer's rule.
Exact solve(const LocalToWorld& frame, const Vec3& v) {
  const Exact a = exact(frame.column(0));
  const Exact b = exact(frame.column(1));
  const Exact c = exact(frame.column(2));
  const Exact d = exact(v);
  return Exact{d.dot(b.cross(c)), a.dot(d.cross(c)), a.dot(b.cross(d))} * (1 / a.dot(b.cross(c)));
}

TEST(InverseTransform, EachColumnIsWithinItsStatedErrorWithAnyScaleAndShear) {
  Random random(1);
  for (int sample = 0; sample < 5000; ++sample) {
    const Vec3 stretch{any_scale(random, 7), -any_scale(random, 7), any_scale(random, 7)};
    const LocalToWorld frame = any_frame(random, stretch * any_scale(random, 80));
    const std::array targets{along_x, up, along_z, -frame.position()};
    for (std::size_t index = 0; index < targets.size(); ++index) {
      const Exact expected = solve(frame, targets[index]);
      ASSERT_LE(miss(inverse(frame).column(index), expected), 2e-7 * expected.length());
    }
  }
}

TEST(InverseTransform, ItTakesAPointBackToWhereItWas) {
  const LocalToWorld frame = frame_of(along_z * -2, up * 4, along_x, {10, 20, 30});
  EXPECT_EQ(inverse(frame).point(frame.point({1, 2, 3})), (Vec3{1, 2, 3}));
  EXPECT_EQ(inverse(inverse(frame)).matrix, frame.matrix);
}

TEST(InverseTransform, AMatrixWithNoInverseGivesOneThatTakesEverythingToZero) {
  const LocalToWorld nothing = frame_of({}, {}, {}, {});
  Random random(1);
  for (int sample = 0; sample < 1000; ++sample) {
    for (const Vec3& scale : {Vec3{1, 0, 3}, Vec3{2, 0, 0}, Vec3{}}) {
      ASSERT_EQ(inverse(any_frame(random, scale)).matrix, nothing.matrix);
    }
  }
  EXPECT_EQ(inverse(frame_of(along_x * smallest, up, along_z, {})).matrix, nothing.matrix);
  EXPECT_EQ(inverse(frame_of(along_x, up, along_z, up * not_a_number)).matrix, nothing.matrix);
}

}  // namespace
}  // namespace orrery::test::maths
