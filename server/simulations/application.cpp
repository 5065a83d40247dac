#include "application.hpp"

#include "crowd.hpp"
#include "embedded_scenes.hpp"
#include "hello_cube.hpp"
#include "heroes.hpp"
#include "rotation.hpp"
#include "skirmish/skirmish.hpp"
#include "spawn_and_remove.hpp"
#include "swarm.hpp"
#include "turning.hpp"

namespace orrery::simulations {

Application application() {
  return {.name = "orrery-server",
          .version = ORRERY_VERSION,
          .modules = {{"heroes", heroes::install},
                      {"rotation", rotation::install},
                      {"spawn-and-remove", spawn_and_remove::install},
                      {"hello-cube", hello_cube::install},
                      {"swarm", swarm::install},
                      {"turning", turning::install},
                      {"crowd", crowd::install},
                      {"skirmish", skirmish::install}},
          .scenes = embedded_scenes()};
}

}  // namespace orrery::simulations
