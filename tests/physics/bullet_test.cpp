// Queries between two shapes, against Bullet's distance between them.
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <btBulletCollisionCommon.h>

#include "physics/random_shapes.hpp"

namespace orrery::test {
namespace {

btVector3 to_bullet(const Vec3& v) { return {v.x, v.y, v.z}; }

class BulletShape {
 public:
  explicit BulletShape(const Specimen& specimen) {
    const auto& [collider, position, q] = specimen.placed;
    pose_ = btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(position));
    if (collider.shape == ShapeKind::sphere) {
      shape_ = std::make_unique<btSphereShape>(collider.radius);
    } else if (collider.shape == ShapeKind::capsule) {
      shape_ = std::make_unique<btCapsuleShape>(collider.radius,
                                                collider.height - (2 * collider.radius));
    } else {
      auto hull = std::make_unique<btConvexHullShape>();
      for (const Vec3& corner : specimen.corners) {
        hull->addPoint(to_bullet(corner));
      }
      shape_ = std::move(hull);
      shape_->setMargin(0);
    }
  }

  /// From the other, once this one has moved. It is 0 if they overlap.
  [[nodiscard]] float gap(const BulletShape& other, const Vec3& moved = {}) const {
    btVoronoiSimplexSolver simplex;
    btGjkEpaPenetrationDepthSolver depth;
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = btTransform(pose_.getBasis(), pose_.getOrigin() + to_bullet(moved));
    input.m_transformB = other.pose_;
    btPointCollector found;
    btGjkPairDetector(shape_.get(), other.shape_.get(), &simplex, &depth)
        .getClosestPoints(input, found, nullptr);
    return found.m_hasResult ? static_cast<float>(std::max(found.m_distance, 0.0)) : 0;
  }

 private:
  std::unique_ptr<btConvexShape> shape_;
  btTransform pose_;
};

float gap_to_point(const Specimen& specimen, const Vec3& point) {
  return BulletShape({{ball(1e-4F), point}, {}}).gap(BulletShape(specimen));
}

class AgainstBullet : public SandboxTest, public testing::WithParamInterface<bool> {
 protected:
  static constexpr float tolerance = 2e-3F;

  template <class Check>
  void for_random_pairs(const Check& check) {
    for (std::uint64_t seed = 0; seed < 600 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      Random random(seed);
      const Specimen fixed = random_specimen(*this, random, 1.5F, GetParam());
      const Specimen probe = random_specimen(*this, random, 3, GetParam());
      const Vec3 line = fixed.placed.position + random_vector(random, 1.5F) - probe.placed.position;
      const bool sideways = std::abs(line.x) > std::abs(line.y);
      const Vec3 along_axis{sideways ? line.x : 0, sideways ? 0 : line.y, 0};
      const Entity entity = place(*this, fixed);
      check(fixed, probe, normalize(GetParam() ? along_axis : line));
      world.destroy(entity);
    }
  }
};

TEST_P(AgainstBullet, DistancesAndOverlapsAgree) {
  int apart = 0;
  for_random_pairs([&](const Specimen& fixed, const Specimen& probe, const Vec3& /*direction*/) {
    const CollisionWorld colliders(world);
    const Hit hit = colliders.closest(probe.placed, 100);
    EXPECT_NEAR(hit.distance, BulletShape(probe).gap(BulletShape(fixed)), tolerance);
    EXPECT_EQ(colliders.overlap(probe.placed).size(), hit.distance == 0 ? 1U : 0U);
    EXPECT_NEAR(length(hit.normal), 1, 1e-4);
    if (hit.distance > 0) {
      ++apart;
      EXPECT_NEAR(BulletShape(probe).gap(BulletShape(fixed), hit.normal), hit.distance + 1,
                  tolerance);
    }
  });
  EXPECT_THAT(apart, testing::AllOf(testing::Gt(300), testing::Lt(570)));
}

TEST_P(AgainstBullet, ASweepEndsWhereTheShapesFirstTouch) {
  int hits = 0;
  for_random_pairs([&](const Specimen& fixed, const Specimen& probe, const Vec3& direction) {
    const Hit hit = CollisionWorld(world).sweep(probe.placed, direction, 10);
    const BulletShape moving(probe);
    const BulletShape still(fixed);
    if (hit) {
      hits += hit.distance > 0 ? 1 : 0;
      EXPECT_LE(moving.gap(still, direction * hit.distance), tolerance);
    }
    for (int step = 0; static_cast<float>(step) / 8 < std::min(hit.distance - 0.05F, 10.F);
         ++step) {
      ASSERT_GT(moving.gap(still, direction * (static_cast<float>(step) / 8)), 0);
    }
  });
  EXPECT_THAT(hits, testing::AllOf(testing::Gt(60), testing::Lt(500)));
}

// Bullet's own rays end up to 25 cm inside a shape, so this steps along by its distances.
TEST_P(AgainstBullet, RaysAgree) {
  int hits = 0;
  for_random_pairs([&](const Specimen& fixed, const Specimen& probe, const Vec3& direction) {
    const Ray ray{probe.placed.position, direction};
    const Hit hit = CollisionWorld(world).raycast(ray, 10);
    for (float along = 0; along < std::min(hit.distance - 0.01F, 10.F);) {
      const float room = gap_to_point(fixed, ray.at(along));
      ASSERT_TRUE(room > 0 || CollisionWorld(world).closest(ray.at(along), 1).distance > 0);
      along += std::max(room, 0.01F);
    }
    if (hit) {
      EXPECT_LE(gap_to_point(fixed, ray.at(hit.distance)), tolerance);
    }
    if (hit && hit.distance > 0) {
      ++hits;
      EXPECT_NEAR(gap_to_point(fixed, hit.point + hit.normal), 1, tolerance);
    }
  });
  EXPECT_GT(hits, 20);
}

INSTANTIATE_TEST_SUITE_P(AlignedOrNot, AgainstBullet, testing::Bool());

}  // namespace
}  // namespace orrery::test
