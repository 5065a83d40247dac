// Bullet at its default settings, with one sub-step and shared shapes.
#include <cmath>
#include <stdexcept>

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include "engine.hpp"

namespace orrery::bench {
namespace {

btVector3 to_bullet(const Vec3& v) { return {v.x, v.y, v.z}; }

/// Bullet adds its margin around a hull, so the points are first moved in by as much.
std::unique_ptr<btCollisionShape> bullet_hull(const std::vector<Vec3>& vertices) {
  auto hull = std::make_unique<btConvexHullShape>();
  btConvexHullComputer shrunk;
  shrunk.compute(&vertices.front().x, sizeof(Vec3), static_cast<int>(vertices.size()),
                 hull->getMargin(), 0);
  for (int index = 0; index < shrunk.vertices.size(); ++index) {
    hull->addPoint(shrunk.vertices[index]);
  }
  return hull;
}

class BulletEngine final : public Engine {
 public:
  explicit BulletEngine(const Layout& layout) {
    world_.setGravity(to_bullet(layout.settings.gravity));
    world_.setForceUpdateAllAabbs(false);
    for (const Layout::Shape& shape : layout.shapes) {
      shapes_.push_back(make_shape(shape));
    }
    for (const Layout::Body& body : layout.bodies) {
      add(body, layout.shapes[body.shape].collider);
    }
    broad_phase_.optimize();
  }

  ~BulletEngine() override {
    // Otherwise the removal of each body would search all the pairs.
    btOverlappingPairCache& pairs = *broad_phase_.getOverlappingPairCache();
    while (pairs.getNumOverlappingPairs() > 0) {
      const btBroadphasePair& last =
          pairs.getOverlappingPairArray()[pairs.getNumOverlappingPairs() - 1];
      pairs.removeOverlappingPair(last.m_pProxy0, last.m_pProxy1, &dispatcher_);
    }
  }

  void step() override { world_.stepSimulation(step_seconds, 0); }

  [[nodiscard]] std::vector<Pose> poses() const override {
    std::vector<Pose> all;
    for (const auto& body : bodies_) {
      const btVector3& place = body->getCenterOfMassPosition();
      const btQuaternion turn = body->getOrientation();
      all.push_back({{place.x(), place.y(), place.z()}, {turn.x(), turn.y(), turn.z(), turn.w()}});
    }
    return all;
  }

  void cast_rays(std::span<const Ray> rays, std::span<float> distances) override {
    std::ranges::transform(rays, distances.begin(), [&](const Ray& ray) {
      btCollisionWorld::ClosestRayResultCallback hit(to_bullet(ray.origin),
                                                     to_bullet(ray.at(cast_reach)));
      world_.rayTest(hit.m_rayFromWorld, hit.m_rayToWorld, hit);
      return hit.m_closestHitFraction * cast_reach;
    });
  }

  void sweep_capsules(std::span<const Ray> paths, std::span<float> distances) override {
    const btCapsuleShape capsule(person.radius, 2 * Layout::Shape{person}.half_height());
    std::ranges::transform(paths, distances.begin(), [&](const Ray& path) {
      const btTransform from(btQuaternion::getIdentity(), to_bullet(path.origin));
      const btTransform to(btQuaternion::getIdentity(), to_bullet(path.at(cast_reach)));
      btCollisionWorld::ClosestConvexResultCallback hit(from.getOrigin(), to.getOrigin());
      world_.convexSweepTest(&capsule, from, to, hit);
      return hit.m_closestHitFraction * cast_reach;
    });
  }

 private:
  std::unique_ptr<btCollisionShape> make_shape(const Layout::Shape& shape) {
    const physics::Collider& collider = shape.collider;
    switch (collider.shape) {
      case physics::ShapeKind::box:
        return std::make_unique<btBoxShape>(to_bullet(collider.size / 2));
      case physics::ShapeKind::sphere:
        return std::make_unique<btSphereShape>(collider.radius);
      case physics::ShapeKind::capsule:
        return std::make_unique<btCapsuleShape>(collider.radius, 2 * shape.half_height());
      case physics::ShapeKind::hull:
        return bullet_hull(shape.vertices);
      case physics::ShapeKind::mesh: {
        btTriangleMesh& mesh = *meshes_.emplace_back(std::make_unique<btTriangleMesh>());
        for (const auto& [a, b, c] : shape.triangles) {
          mesh.addTriangle(to_bullet(shape.vertices[a]), to_bullet(shape.vertices[b]),
                           to_bullet(shape.vertices[c]));
        }
        return std::make_unique<btBvhTriangleMeshShape>(&mesh, true);
      }
      default:
        throw std::runtime_error("the benchmark cannot give Bullet a height field or a compound");
    }
  }

  void add(const Layout::Body& body, const physics::Collider& collider) {
    const bool fixed = body.motion == Layout::Motion::fixed;
    btRigidBody::btRigidBodyConstructionInfo info(fixed ? 0 : body.rigid_body.mass, nullptr,
                                                  shapes_[body.shape].get());
    if (!fixed) {
      info.m_collisionShape->calculateLocalInertia(info.m_mass, info.m_localInertia);
    }
    const Quat& turn = body.pose.rotation;
    info.m_startWorldTransform =
        btTransform(btQuaternion(turn.x, turn.y, turn.z, turn.w), to_bullet(body.pose.position));
    // Bullet takes the product of a pair's values.
    info.m_friction = std::sqrt(collider.friction);
    info.m_restitution = std::sqrt(collider.restitution);
    btRigidBody& added = *bodies_.emplace_back(std::make_unique<btRigidBody>(info));
    if (!fixed) {
      added.setActivationState(DISABLE_DEACTIVATION);
    }
    world_.addRigidBody(&added);
  }

  // The world's destructor uses the bodies, so they come first.
  std::vector<std::unique_ptr<btTriangleMesh>> meshes_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace

std::unique_ptr<Engine> make_bullet(const Layout& layout) {
  return std::make_unique<BulletEngine>(layout);
}

}  // namespace orrery::bench
