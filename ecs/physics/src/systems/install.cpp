// The module's systems. Bodies move first, so that a character rides its ground's new pose.
#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

#include "dynamics/stepper.hpp"
#include "space/validation.hpp"
#include "systems/drawings.hpp"

template <>
struct orrery::detail::Parameter<orrery::physics::detail::Stepper&> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup)
      : stepper(std::make_unique<physics::detail::Stepper>(setup.whole_world(), setup.pool(),
                                                           setup.wide())) {}
  [[nodiscard]] Constant<physics::detail::Stepper&> open(const Task& /*task*/) const {
    return {*stepper};
  }
  std::unique_ptr<physics::detail::Stepper> stepper;
};

namespace orrery::physics {
namespace {

void step_bodies(detail::Stepper& stepper, const Time& time) { stepper.step(time.dt); }

void move_characters(Entity self, Position& position, Character& character,
                     CollisionWorld colliders, const PhysicsSettings* settings, const Time& time,
                     ListWriter<Push> pushes, Logger log) {
  const bool given = settings != nullptr && detail::within(settings->gravity, 1e6F);
  try {
    const Push push =
        move_character(colliders, self, position, character,
                       given ? settings->gravity : PhysicsSettings{}.gravity, time.dt);
    if (push.body) {
      pushes.push(push);
    }
  } catch (const Error& error) {
    log.error("it stands still, because {}", error.what());
  }
}

void apply_pushes(List<const Push> pushes, WritableLookup<RigidBody> bodies) {
  for (const Push& push : pushes) {
    if (RigidBody* body = bodies.find(push.body)) {
      const Vec3 way = normalize_or(push.velocity);
      const float lacking =
          (body->mass * dot(push.velocity - body->velocity, way)) - dot(body->impulse, way);
      body->impulse += way * std::clamp(lacking, 0.F, push.max_impulse);
    }
  }
}

}  // namespace

void install(Module& module) {
  static constexpr orrery::detail::EntityCheck check{detail::check_baked_entity};
  module.contents().attach(check);
  module.components<Collider, ColliderPart, RigidBody, Joint, Character, PhysicsSettings,
                    ReplicationBounds>();
  module.group("physics");
  module.system<step_bodies>("physics.bodies").in("physics");
  module.system<move_characters>("physics.characters").in("physics");
  module.system<apply_pushes>("physics.pushes").in("physics");
  detail::add_drawings(module);
}

void predict_characters(Prediction& prediction) {
  namespace core = orrery::detail;
  Module& module = prediction.module();
  module.use(install);
  prediction.components<Character>();
  prediction.scenery<Collider, PhysicsSettings>();
  core::attach_predicted<ColliderPart, core::PredictedUse::with_scenery>(module);
  static constexpr core::PredictedSystem characters{
      core::factory_for<move_characters>(move_characters)};
  module.contents().attach(characters);
}

}  // namespace orrery::physics
