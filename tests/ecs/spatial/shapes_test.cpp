#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/ecs/shapes.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

/// Corners on a small grid make boxes that often touch, nest, or are flat or empty.
Aabb any_grid_box(Random& random) {
  const auto step = [&] { return static_cast<float>(random.below(3)); };
  return {{step(), step(), step()}, {step() + 1, step() + 1, step() + 1}};
}

/// The model of a box: one bit for each point of the grid that is in it.
std::uint64_t grid_points_in(const Aabb& box) {
  std::uint64_t points = 0;
  for (unsigned index = 0; index < 64; ++index) {
    const Vec3 p{static_cast<float>(index & 3U), static_cast<float>((index >> 2) & 3U),
                 static_cast<float>(index >> 4)};
    const bool inside = p.x >= box.low.x && p.x <= box.high.x && p.y >= box.low.y &&
                        p.y <= box.high.y && p.z >= box.low.z && p.z <= box.high.z;
    EXPECT_EQ(contains(box, p), inside);
    points |= static_cast<std::uint64_t>(inside) << index;
  }
  return points;
}

TEST(Shapes, BoxesBehaveAsTheSetsOfTheirPoints) {
  Random random(1);
  for (int sample = 0; sample < 2000; ++sample) {
    const Aabb a = any_grid_box(random);
    const Aabb b = any_grid_box(random);
    const std::uint64_t in_a = grid_points_in(a);
    const std::uint64_t in_b = grid_points_in(b);
    ASSERT_EQ(a.empty(), in_a == 0);
    ASSERT_EQ(overlaps(a, b), (in_a & in_b) != 0);
    ASSERT_EQ(contains(a, b), (in_a & in_b) == in_b);
    ASSERT_EQ(grid_points_in(intersection(a, b)), in_a & in_b);
    const std::uint64_t merged = grid_points_in(merge(a, b));
    ASSERT_EQ(merged & (in_a | in_b), in_a | in_b);
    ASSERT_TRUE((in_a != 0 && in_b != 0) || merged == (in_a | in_b));
  }
}

TEST(Shapes, ABoxStartsEmptyAndGrowsAroundWhatIsMergedIn) {
  constexpr Aabb none;
  static_assert(none.empty() && none.size() == Vec3{} && none.centre() == Vec3{});
  static_assert(expand(none, infinite) == none && closest_point(none, up) == up);

  constexpr Aabb box = merge(merge(none, Vec3{1, 6, 3}), Vec3{5, 2, 3});
  static_assert(box == Aabb{{1, 2, 3}, {5, 6, 3}});
  static_assert(box.centre() == Vec3{3, 4, 3} && box.size() == Vec3{4, 4, 0});
  static_assert(expand(box, 1) == Aabb{{0, 1, 2}, {6, 7, 4}} && expand(box, -1).empty());
  static_assert(closest_point(box, {0, 4, 9}) == Vec3{1, 4, 3});
}

TEST(Shapes, ABoxWithANaNIsEmpty) {
  constexpr Aabb box{{0, 0, 0}, {1, 1, 1}};
  constexpr Aabb broken{{not_a_number, 0, 0}, {2, 2, 2}};
  EXPECT_FALSE(overlaps(box, broken));
  EXPECT_FALSE(overlaps(broken, box));
  EXPECT_EQ(merge(box, broken), box);
  EXPECT_EQ(merge(broken, box), box);
}

TEST(Shapes, PlanesAreWithinTheirStatedError) {
  Random random(1);
  for (int sample = 0; sample < 10'000; ++sample) {
    const Vec3 a = any_vector(random, 100);
    const Vec3 b = any_vector(random, 100);
    const Vec3 c = any_vector(random, 100);
    const Plane plane = plane_through(a, b, c);
    const Exact normal = (exact(b) - exact(a)).cross(exact(c) - exact(a)).unit();
    ASSERT_LE(miss(plane.normal, normal), 1e-7);
    ASSERT_LE(std::abs(plane.offset - normal.dot(exact(a))), 5e-7 * length(a));

    const Vec3 point = any_vector(random, 100);
    const Real height = exact(plane.normal).dot(exact(point)) - plane.offset;
    const Real bound = 5e-7 * std::max(length(point), std::abs(plane.offset));
    ASSERT_LE(std::abs(signed_distance(plane, point) - height), bound);
    ASSERT_LE(miss(closest_point(plane, point), exact(point) - exact(plane.normal) * height),
              bound);
  }
  EXPECT_EQ(plane_through({1, 2, 3}, {0, 0, -9}), (Plane{-along_z, -3}));
}

TEST(Shapes, APlaneWithNoNormalIsLevel) {
  EXPECT_EQ(plane_through({1, 2, 3}, {}), (Plane{up, 2}));
  EXPECT_EQ(plane_through({1, 2, 3}, {2, 4, 6}, {3, 6, 9}), (Plane{up, 2}));
}

}  // namespace
}  // namespace orrery::test::maths
