#include "simulation.hpp"

#include <orrery/ecs/module.hpp>
#include <orrery/server/seat.hpp>
#include <orrery/server/teleport.hpp>

#include "scene/bake.hpp"
#include "scene/scene_file.hpp"
#include "scene/scene_loader.hpp"

namespace orrery::server {

Simulation::Simulation(const SceneSource& source, std::span<const NamedModule> modules,
                       const SimulationOptions& options)
    : name_(source.name), world_(options.world), pool_(options.threads) {
  const SceneFile file(source, options.overrides, options.built_in_scenes);
  Module module;
  module.use(install_scene_basics);
  module.components<Audience, Owner, Seat, GrantedView, ViewLimit, Teleport>();
  file.install(modules, module);
  schedule_ = std::make_unique<Schedule>(world_, pool_, module, options.simd);
  detail::Registry& registry = world_.storage().registry();
  registry.seal();
  scenes_ = std::make_unique<SceneLoader>(world_, bake(file, {registry, module.bakers()}));
  scenes_->start();
  schedule_->update_transforms();
}

Simulation::~Simulation() = default;

void Simulation::tick() {
  warnings_ = scenes_->serve_requests();
  schedule_->tick();
}

}  // namespace orrery::server
