// Jolt at its default settings, with one collision step, shared shapes, an optimised broad phase
// and no locks. This file alone is compiled with the flags that Jolt's library needs.
#include <Jolt/Jolt.h>
// Jolt.h must come before Jolt's other headers.
#include <stdexcept>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <orrery/physics/character.hpp>

#include "engine.hpp"

namespace orrery::bench {
namespace {

constexpr JPH::ObjectLayer fixed_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

JPH::Vec3 to_jolt(const Vec3& v) { return {v.x, v.y, v.z}; }
Vec3 from_jolt(JPH::Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

JPH::ShapeRefC built(const JPH::ShapeSettings& settings) {
  const JPH::ShapeSettings::ShapeResult result = settings.Create();
  if (result.HasError()) {
    throw std::runtime_error(std::string("Jolt refuses a shape: ").append(result.GetError()));
  }
  return result.Get();
}

JPH::ShapeRefC jolt_shape(const Layout::Shape& shape) {
  const physics::Collider& collider = shape.collider;
  switch (collider.shape) {
    case physics::ShapeKind::box:
      return built(JPH::BoxShapeSettings(to_jolt(collider.size / 2)));
    case physics::ShapeKind::sphere:
      return built(JPH::SphereShapeSettings(collider.radius));
    case physics::ShapeKind::capsule:
      return built(JPH::CapsuleShapeSettings(shape.half_height(), collider.radius));
    case physics::ShapeKind::hull: {
      JPH::Array<JPH::Vec3> points;
      for (const Vec3& vertex : shape.vertices) {
        points.push_back(to_jolt(vertex));
      }
      return built(JPH::ConvexHullShapeSettings(points));
    }
    case physics::ShapeKind::mesh: {
      JPH::TriangleList triangles;
      for (const auto& [a, b, c] : shape.triangles) {
        triangles.emplace_back(to_jolt(shape.vertices[a]), to_jolt(shape.vertices[b]),
                               to_jolt(shape.vertices[c]));
      }
      return built(JPH::MeshShapeSettings(triangles));
    }
    default:
      throw std::runtime_error("the benchmark cannot give Jolt a height field or a compound");
  }
}

JPH::BodyCreationSettings jolt_body(const Layout::Body& body, const JPH::Shape* shape,
                                    const physics::Collider& collider) {
  const bool fixed = body.motion == Layout::Motion::fixed;
  const Quat& turn = body.pose.rotation;
  JPH::BodyCreationSettings settings(shape, to_jolt(body.pose.position),
                                     JPH::Quat(turn.x, turn.y, turn.z, turn.w).Normalized(),
                                     fixed ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic,
                                     fixed ? fixed_layer : moving_layer);
  settings.mFriction = collider.friction;
  settings.mRestitution = collider.restitution;
  settings.mLinearDamping = body.rigid_body.damping;
  settings.mAngularDamping = body.rigid_body.angular_damping;
  settings.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
  settings.mMassPropertiesOverride.mMass = body.rigid_body.mass;
  return settings;
}

/// What Jolt needs once in a process.
void start_jolt() {
  if (JPH::Factory::sInstance == nullptr) {
    JPH::RegisterDefaultAllocator();
    static JPH::Factory factory;
    JPH::Factory::sInstance = &factory;
    JPH::RegisterTypes();
  }
}

class JoltEngine final : public Engine {
 public:
  JoltEngine(const Layout& layout, unsigned threads)
      : scratch_(static_cast<JPH::uint>((std::size_t{16} << 20) + (8192 * layout.bodies.size()))),
        person_(jolt_shape({person})) {
    if (threads == 1) {
      jobs_ = std::make_unique<JPH::JobSystemSingleThreaded>(JPH::cMaxPhysicsJobs);
    } else {
      // The thread that calls Update works too.
      jobs_ = std::make_unique<JPH::JobSystemThreadPool>(
          JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, static_cast<int>(threads) - 1);
    }
    trees_.MapObjectToBroadPhaseLayer(fixed_layer, JPH::BroadPhaseLayer(0));
    trees_.MapObjectToBroadPhaseLayer(moving_layer, JPH::BroadPhaseLayer(1));
    pairs_.EnableCollision(moving_layer, fixed_layer);
    pairs_.EnableCollision(moving_layer, moving_layer);
    filter_ = std::make_unique<JPH::ObjectVsBroadPhaseLayerFilterTable>(trees_, 2, pairs_, 2);
    const auto count = static_cast<JPH::uint>(layout.bodies.size());
    system_.Init(count, 0, 16 * count, 8 * count, trees_, *filter_, pairs_);
    system_.SetGravity(to_jolt(layout.settings.gravity));
    JPH::PhysicsSettings settings;
    settings.mAllowSleeping = layout.settings.sleep;
    system_.SetPhysicsSettings(settings);
    populate(layout);
    system_.OptimizeBroadPhase();
  }

  void step() override {
    // Characters walk only among fixed bodies, which need no update.
    if (!characters_.empty()) {
      walk();
    } else if (system_.Update(step_seconds, 1, &scratch_, jobs_.get()) !=
               JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt has run out of room for contacts");
    }
    ++steps_;
  }

  [[nodiscard]] std::vector<Pose> poses() const override {
    const JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    std::vector<Pose> all;
    auto character = characters_.begin();
    for (const JPH::BodyID& id : ids_) {
      if (id.IsInvalid()) {
        all.push_back({from_jolt((*character++)->GetCenterOfMassPosition())});
      } else {
        const JPH::Quat turn = bodies.GetRotation(id);
        all.push_back({from_jolt(bodies.GetPosition(id)),
                       {turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}});
      }
    }
    return all;
  }

  void cast_rays(std::span<const Ray> rays, std::span<float> distances) override {
    const JPH::NarrowPhaseQuery& query = system_.GetNarrowPhaseQueryNoLock();
    std::ranges::transform(rays, distances.begin(), [&](const Ray& ray) {
      JPH::RayCastResult hit;
      const JPH::RRayCast cast(to_jolt(ray.origin), to_jolt(ray.direction * cast_reach));
      return query.CastRay(cast, hit) ? hit.mFraction * cast_reach : cast_reach;
    });
  }

  void sweep_capsules(std::span<const Ray> paths, std::span<float> distances) override {
    const JPH::NarrowPhaseQuery& query = system_.GetNarrowPhaseQueryNoLock();
    JPH::ShapeCastSettings settings;
    // The capsule is then a segment with a radius, which is quicker.
    settings.mUseShrunkenShapeAndConvexRadius = true;
    std::ranges::transform(paths, distances.begin(), [&](const Ray& path) {
      const JPH::RShapeCast cast(person_, JPH::Vec3::sOne(),
                                 JPH::RMat44::sTranslation(to_jolt(path.origin)),
                                 to_jolt(path.direction * cast_reach));
      JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> nearest;
      query.CastShape(cast, settings, to_jolt(path.origin), nearest);
      return nearest.HadHit() ? nearest.mHit.mFraction * cast_reach : cast_reach;
    });
  }

 private:
  void populate(const Layout& layout) {
    std::vector<JPH::ShapeRefC> shapes;
    std::ranges::transform(layout.shapes, std::back_inserter(shapes), jolt_shape);
    JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    JPH::BodyIDVector added;
    JPH::BodyIDVector awake;
    for (const Layout::Body& body : layout.bodies) {
      if (body.motion == Layout::Motion::walking) {
        add_character(body.pose.position);
        ids_.emplace_back();
        continue;
      }
      const physics::Collider& collider = layout.shapes[body.shape].collider;
      ids_.push_back(bodies.CreateBody(jolt_body(body, shapes[body.shape], collider))->GetID());
      added.push_back(ids_.back());
      if (body.motion == Layout::Motion::awake) {
        awake.push_back(ids_.back());
      }
    }
    const int count = static_cast<int>(added.size());
    bodies.AddBodiesFinalize(added.data(), count, bodies.AddBodiesPrepare(added.data(), count),
                             JPH::EActivation::DontActivate);
    bodies.ActivateBodies(awake.data(), static_cast<int>(awake.size()));
  }

  void add_character(const Vec3& position) {
    JPH::CharacterVirtualSettings settings;
    settings.mShape = person_;
    settings.mMaxSlopeAngle = physics::Character{}.max_slope;
    // Only its lower cap can stand on something.
    settings.mSupportingVolume = {JPH::Vec3::sAxisY(), Layout::Shape{person}.half_height()};
    characters_.emplace_back(
        new JPH::CharacterVirtual(&settings, to_jolt(position), JPH::Quat::sIdentity(), &system_));
  }

  void walk() {
    JPH::CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = {0, physics::Character{}.step_height, 0};
    const JPH::Vec3 gravity = system_.GetGravity();
    for (std::size_t index = 0; index < characters_.size(); ++index) {
      JPH::CharacterVirtual& character = *characters_[index];
      const bool stands = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
      const JPH::Vec3 falling(0, stands ? 0 : character.GetLinearVelocity().GetY(), 0);
      character.SetLinearVelocity(to_jolt(walking_velocity(index, steps_)) + falling +
                                  (gravity * step_seconds));
      character.ExtendedUpdate(step_seconds, gravity, settings, {}, {}, {}, {}, scratch_);
    }
  }

  JPH::TempAllocatorImplWithMallocFallback scratch_;
  std::unique_ptr<JPH::JobSystem> jobs_;
  JPH::BroadPhaseLayerInterfaceTable trees_{2, 2};
  JPH::ObjectLayerPairFilterTable pairs_{2};
  std::unique_ptr<JPH::ObjectVsBroadPhaseLayerFilterTable> filter_;
  JPH::PhysicsSystem system_;
  JPH::ShapeRefC person_;
  /// A character's is invalid.
  std::vector<JPH::BodyID> ids_;
  std::vector<JPH::Ref<JPH::CharacterVirtual>> characters_;
  int steps_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_jolt(const Layout& layout, unsigned threads) {
  start_jolt();
  return std::make_unique<JoltEngine>(layout, threads);
}

}  // namespace orrery::bench
