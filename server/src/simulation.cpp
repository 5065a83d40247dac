#include "simulation.hpp"

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/position.hpp>

#include "scene/scene.hpp"

namespace orrery::server {

Simulation::Simulation(const SceneSource& source, std::span<const NamedModule> modules,
                       const SimulationOptions& options)
    : name_(source.name), world_(options.world), pool_(options.threads) {
  const Scene scene(source, options.overrides);
  Module module;
  module.components<Position, Appearance>();
  scene.install(modules, module);
  schedule_ = std::make_unique<Schedule>(world_, pool_, module, options.simd);
  world_.storage().registry().seal();
  scene.populate(world_);
}

}  // namespace orrery::server
