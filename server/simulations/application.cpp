#include "application.hpp"

#include "heroes.hpp"

namespace orrery::simulations {

Application application() {
  return {.name = "orrery-server",
          .version = ORRERY_VERSION,
          .modules = {{"heroes", heroes::install}},
          .scenes = {
#include "scenes.inc"
          }};
}

}  // namespace orrery::simulations
