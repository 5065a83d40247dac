#include "prediction/yard_server.hpp"

#include <orrery/ecs/player.hpp>
#include <orrery/physics.hpp>

#include "embedded_scenes.hpp"

namespace yard {
namespace {

void arrive(orrery::Entity player, orrery::With<orrery::Joining> /*new*/,
            orrery::Commands commands) {
  namespace physics = orrery::physics;
  commands.add(player, orrery::Position{{0, 1.5F, 0}});
  // Players pass through each other, so each is as if alone.
  commands.add(player, physics::Collider{.shape = physics::ShapeKind::capsule,
                                         .radius = 0.4F,
                                         .height = 1.8F,
                                         .layers = 2,
                                         .mask = 1});
  commands.add<physics::Character>(player);
  commands.add<Launcher>(player);
}

void jam(Stick& stick, orrery::With<Jammed> /*jammed*/) { stick.fire = false; }

}  // namespace

void install(orrery::Module& module) {
  orrery::accept_join<Name>(module);
  module.system<arrive>("arrive");
  module.system<jam>("jam");
  module.use(install_predicted);
}

orrery::Application application(void (*module)(orrery::Module&)) {
  return {.name = "yard", .modules = {{"yard", module}}, .scenes = embedded_scenes()};
}

}  // namespace yard
