// Loads a scene as orrery-server would.
#pragma once

#include <memory>
#include <string>

#include "application.hpp"
#include "simulation/simulation.hpp"

namespace orrery::test {

inline std::unique_ptr<server::Simulation> load_shipped(const std::string& name,
                                                        server::SimulationOptions options) {
  static const Application application = simulations::application();
  options.built_in_scenes = application.scenes;
  return std::make_unique<server::Simulation>(server::find_scene(name, application.scenes),
                                              application.modules, options);
}

inline void run_ticks(server::Simulation& simulation, int count) {
  for (int tick = 0; tick < count; ++tick) {
    simulation.tick();
  }
}

}  // namespace orrery::test
