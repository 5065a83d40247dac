// The module's one system.
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/navigation.hpp>

#include "agents/stepper.hpp"
#include "world/validation.hpp"

template <>
struct orrery::detail::Parameter<orrery::navigation::detail::Stepper&> {
  static constexpr unsigned need = needs::once;
  explicit Parameter(SystemSetup& setup)
      : ground(setup),
        stepper(std::make_unique<navigation::detail::Stepper>(setup.whole_world(), setup.pool())) {}
  [[nodiscard]] Constant<navigation::detail::Stepper&> open(const Task& /*task*/) const {
    return {*stepper};
  }
  navigation::detail::GroundUser ground;
  std::unique_ptr<navigation::detail::Stepper> stepper;
};

namespace orrery::navigation {
namespace {

void step_agents(detail::Stepper& stepper, const Time& time) { stepper.step(time.dt); }

}  // namespace

void install(Module& module) {
  static constexpr orrery::detail::EntityCheck check{detail::check_baked_entity};
  module.contents().attach(check);
  module.components<Agent, Destination, Follow, NavGrid, NavMesh, NavObstacle, NavLink,
                    NavigationSettings, PathPoint, detail::Wayfinding, ReplicationBounds>();
  module.group("navigation");
  module.system<step_agents>("navigation.agents").in("navigation");
}

}  // namespace orrery::navigation
