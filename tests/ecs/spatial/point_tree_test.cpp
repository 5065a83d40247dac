#include "spatial/point_tree.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <valarray>

#include <gtest/gtest.h>

#include <orrery/ecs/random.hpp>

namespace orrery::test {
namespace {

using detail::PointTree;

Vec3 uniform(Random& random) {
  return {random.uniform(-50, 50), random.uniform(-5, 5), random.uniform(-50, 50)};
}
Vec3 on_a_lattice(Random& random) {
  return {static_cast<float>(random.below(12)), 0, static_cast<float>(random.below(12))};
}
Vec3 coincident(Random& /*random*/) { return {1, 2, 3}; }
Vec3 clustered(Random& random) {
  const Vec3 centre = on_a_lattice(random) * 1000;
  return centre + (uniform(random) * 1e-3F);
}
Vec3 far_flung(Random& random) {
  const float scale = std::ldexp(1.F, static_cast<int>(random.below(140)) - 20);
  return uniform(random) * scale;
}

Entity brute_force(const std::map<Entity, Vec3>& points, const Vec3& from) {
  const auto found = std::ranges::min_element(
      points, {}, [&](const auto& point) { return length_squared(point.second - from); });
  return found == points.end() ? Entity{} : found->first;
}

template <class Rank>
std::vector<Entity> ranked(const std::map<Entity, Vec3>& points, Rank rank) {
  std::vector<std::pair<double, Entity>> kept;
  for (const auto& [entity, position] : points) {
    if (const std::optional<double> own = rank(position)) {
      kept.emplace_back(*own, entity);
    }
  }
  std::ranges::sort(kept);
  std::vector<Entity> entities(kept.size());
  std::ranges::transform(kept, entities.begin(), &std::pair<double, Entity>::second);
  return entities;
}

std::vector<Entity> ids_of(const PointTree::Points& points) {
  std::vector<Entity> entities(points.size());
  std::ranges::transform(points, entities.begin(), &PointTree::Point::entity);
  return entities;
}

// How far along the segment a point lies, if it is within the radius of it.
std::optional<double> progress_along(const Vec3& a, const Vec3& b, double radius, const Vec3& v) {
  using Triple = std::valarray<double>;
  const Triple span = Triple{b.x, b.y, b.z} - Triple{a.x, a.y, a.z};
  const Triple offset = Triple{v.x, v.y, v.z} - Triple{a.x, a.y, a.z};
  const auto inner = [](const Triple& p, const Triple& q) {
    return (p[0] * q[0]) + (p[1] * q[1]) + (p[2] * q[2]);
  };
  const double t = a == b ? 0 : std::clamp(inner(offset, span) / inner(span, span), 0., 1.);
  const Triple miss = offset - t * span;
  return inner(miss, miss) <= radius * radius ? std::optional(t) : std::nullopt;
}

void check_regions(const PointTree& tree, const std::map<Entity, Vec3>& model, const Vec3& a,
                   const Vec3& b, float radius) {
  std::pmr::memory_resource* memory = std::pmr::get_default_resource();
  std::vector<Entity> nearest = ranked(model, [&](const Vec3& v) { return length_squared(v - a); });
  nearest.resize(std::min<std::size_t>(nearest.size(), 40));
  EXPECT_EQ(ids_of(tree.nearest(a, 40, memory)), nearest);
  EXPECT_EQ(ids_of(tree.within(a, radius, memory)), ranked(model, [&](const Vec3& v) {
              const float own = length_squared(v - a);
              return own <= radius * radius ? std::optional<double>(own) : std::nullopt;
            }));
  const Vec3 low{std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
  const Vec3 high{std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
  EXPECT_EQ(ids_of(tree.in_box(low, high, memory)), ranked(model, [&](const Vec3& v) {
              const bool inside = v.x >= low.x && v.y >= low.y && v.z >= low.z && v.x <= high.x &&
                                  v.y <= high.y && v.z <= high.z;
              return inside ? std::optional(0.) : std::nullopt;
            }));
  EXPECT_EQ(ids_of(tree.along(a, b, radius, memory)),
            ranked(model, [&](const Vec3& v) { return progress_along(a, b, radius, v); }));
}

void check_against_brute_force(Vec3 (*draw)(Random&)) {
  Random random(7);
  std::map<Entity, Vec3> model;
  std::vector<PointTree::Point> initial;
  for (std::uint32_t index = 0; index < 1000; ++index) {
    initial.push_back({draw(random), Entity(index, 1)});
    model[initial.back().entity] = initial.back().position;
  }
  PointTree tree;
  tree.assign(initial);
  // It grows, drains to nothing, and grows again.
  for (const float inserting : {0.8F, 0.F, 0.6F}) {
    for (int step = 0; step < 6000; ++step) {
      const Entity entity(random.below(1500), 1);
      if (random.chance(inserting)) {
        tree.put(entity, model[entity] = draw(random));
      } else {
        const Entity leaving = inserting == 0 && !model.empty() ? model.begin()->first : entity;
        tree.erase(leaving);
        model.erase(leaving);
      }
      if (step % 10 == 0) {
        const Vec3 from = step % 20 == 0 ? draw(random) : uniform(random);
        ASSERT_EQ(tree.nearest(from), brute_force(model, from)) << "step " << step;
        ASSERT_EQ(tree.size(), model.size());
      }
      if (step % 500 == 0) {
        const std::array ends{draw(random), draw(random)};
        check_regions(tree, model, ends[0], ends[1], static_cast<float>(random.below(6)));
      }
    }
  }
}

TEST(PointTree, ItEqualsBruteForceOnUniformPoints) { check_against_brute_force(uniform); }
TEST(PointTree, ItEqualsBruteForceOnALatticeFullOfTies) { check_against_brute_force(on_a_lattice); }
TEST(PointTree, ItEqualsBruteForceOnCoincidentPoints) { check_against_brute_force(coincident); }
TEST(PointTree, ItEqualsBruteForceOnClusteredPoints) { check_against_brute_force(clustered); }
TEST(PointTree, ItEqualsBruteForceOnFarFlungPoints) { check_against_brute_force(far_flung); }

TEST(PointTree, ItEqualsBruteForceWhenSeveralThreadsChangeIt) {
  JobPool pool(3);
  for (const auto draw : {uniform, on_a_lattice, coincident, clustered, far_flung}) {
    Random random(3);
    PointTree tree;
    std::vector<PointTree::Update> last(3000, PointTree::no_update);
    for (const float present : {0.3F, 0.9F, 0.9F, 0.9F, 0.5F, 0.02F, 0.F, 0.7F}) {
      std::map<Entity, Vec3> model;
      for (std::uint32_t index = 0; PointTree::Update & update : last) {
        // Some stay as they are, some barely move, and some are new generations.
        const Vec3 position = random.chance(0.4F) ? update.point.position * 1.0001F : draw(random);
        update = {{position, Entity(index++, 1 + random.below(2))}, random.chance(present)};
        if (update.present) {
          model[update.point.entity] = position;
        }
      }
      tree.apply(last, pool);
      ASSERT_EQ(tree.size(), model.size());
      for (int search = 0; search < 20; ++search) {
        const Vec3 from = draw(random);
        ASSERT_EQ(tree.nearest(from), brute_force(model, from));
      }
      const std::array ends{draw(random), draw(random)};
      check_regions(tree, model, ends[0], ends[1], 5);
    }
  }
}

TEST(PointTree, ItStaysShallowWhenPointsArriveInOrderOrCoincide) {
  for (const float spacing : {1.F, 0.F}) {
    PointTree tree;
    for (std::uint32_t index = 0; index < 30'000; ++index) {
      tree.put(Entity(index, 1), {static_cast<float>(index) * spacing, 0, 0});
    }
    EXPECT_LT(tree.depth(), 35U);
    EXPECT_EQ(tree.nearest({-1, 0, 0}), Entity(0, 1));
  }
}

TEST(PointTree, ANewGenerationDisplacesTheOldAndOutlivesItsErasure) {
  PointTree tree;
  tree.put(Entity(3, 1), {});
  tree.put(Entity(3, 2), {});
  tree.erase(Entity(3, 1));
  EXPECT_EQ(tree.size(), 1U);
  EXPECT_EQ(tree.nearest({}), Entity(3, 2));
}

TEST(PointTree, WhatIsNotFiniteIsNeitherFoundNorNear) {
  PointTree tree;
  tree.assign(std::vector<PointTree::Point>{{{INFINITY, 0, 0}, Entity(0, 1)}, {{}, Entity(1, 1)}});
  EXPECT_EQ(tree.size(), 1U);
  EXPECT_EQ(tree.nearest({0, NAN, 0}), Entity{});
  tree.put(Entity(1, 1), {0, 0, NAN});
  EXPECT_EQ(tree.nearest({}), Entity{});
}

}  // namespace
}  // namespace orrery::test
