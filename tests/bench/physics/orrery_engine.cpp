// Our physics module, through its public headers. A step is a whole tick of the world.
#include <orrery/ecs/query.hpp>
#include <orrery/physics.hpp>

#include "engine.hpp"
#include "stage.hpp"

namespace orrery::bench {
namespace {

struct Stroller {
  std::uint32_t number = 0;
};
ORRERY_COMPONENT(Stroller, field(number));

class OrreryEngine final : public Engine {
 public:
  OrreryEngine(const Layout& layout, unsigned threads)
      : stage_(physics::install, threads), strollers_(stage_.world) {
    for (const auto& [name, bytes] : layout.assets) {
      add_asset(stage_.world, name, bytes);
    }
    stage_.world.create(layout.settings);
    for (const Layout::Body& body : layout.bodies) {
      entities_.push_back(create(body, layout.shapes[body.shape].collider));
    }
  }

  void step() override {
    strollers_.each([&](const Stroller& stroller, physics::Character& character) {
      character.move = walking_velocity(stroller.number, steps_);
    });
    stage_.schedule.tick();
    ++steps_;
  }

  [[nodiscard]] std::vector<Pose> poses() const override {
    std::vector<Pose> all;
    all.reserve(entities_.size());
    for (const Entity entity : entities_) {
      all.push_back({stage_.world.get<Position>(entity), stage_.world.get<Rotation>(entity)});
    }
    return all;
  }

  void cast_rays(std::span<const Ray> rays, std::span<float> distances) override {
    const physics::CollisionWorld colliders(stage_.world);
    std::ranges::transform(rays, distances.begin(), [&](const Ray& ray) {
      return std::min(colliders.raycast(ray, cast_reach).distance, cast_reach);
    });
  }

  void sweep_capsules(std::span<const Ray> paths, std::span<float> distances) override {
    const physics::CollisionWorld colliders(stage_.world);
    std::ranges::transform(paths, distances.begin(), [&](const Ray& path) {
      const physics::Hit hit = colliders.sweep({person, path.origin}, path.direction, cast_reach);
      return std::min(hit.distance, cast_reach);
    });
  }

 private:
  Entity create(const Layout::Body& body, physics::Collider collider) {
    World& world = stage_.world;
    const Position position{body.pose.position};
    const Rotation rotation{body.pose.rotation};
    if (body.motion == Layout::Motion::fixed) {
      return world.create(position, rotation, collider);
    }
    if (body.motion == Layout::Motion::walking) {
      // They pass through each other, as Jolt's do.
      collider.layers = 2;
      collider.mask = 1;
      return world.create(position, rotation, collider, physics::Character{},
                          Stroller{characters_++});
    }
    physics::RigidBody rigid_body = body.rigid_body;
    rigid_body.asleep = body.motion == Layout::Motion::asleep;
    return world.create(position, rotation, collider, rigid_body);
  }

  Stage stage_;
  Query<const Stroller, physics::Character> strollers_;
  std::vector<Entity> entities_;
  std::uint32_t characters_ = 0;
  int steps_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_orrery(const Layout& layout, unsigned threads) {
  return std::make_unique<OrreryEngine>(layout, threads);
}

}  // namespace orrery::bench
