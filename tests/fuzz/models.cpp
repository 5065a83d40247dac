// A glTF or GLB file, as a mesh and as a hull, with a body dropped on it.
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/physics.hpp>

#include "target.hpp"

namespace orrery::fuzz {
namespace {

bool load_model(std::string_view input) {
  using physics::Collider;
  World world;
  add_asset(world, "model", std::string(input));
  world.create(Position{}, Collider{.shape = physics::ShapeKind::mesh, .asset = "model"});
  const Entity body = world.create(Position{{0, 0.3F, 0}},
                                   Collider{.shape = physics::ShapeKind::hull, .asset = "model"},
                                   physics::RigidBody{});
  Module module;
  module.use(physics::install);
  JobPool pool(1);
  Schedule schedule(world, pool, module);
  schedule.tick();
  schedule.tick();
  // Physics gives one only to a body that it takes.
  return world.has<Rotation>(body);
}

Inputs model_seeds() { return {read_test_file("../server/simulations/models/rock.glb")}; }

}  // namespace

const Target models{"models", load_model, model_seeds};

}  // namespace orrery::fuzz
