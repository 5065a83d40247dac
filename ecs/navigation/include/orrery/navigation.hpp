// Agents that find their way round walls and each other: see docs/navigation.md. Link
// orrery::navigation.
#pragma once

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/navigation/agent.hpp>
#include <orrery/navigation/costs.hpp>
#include <orrery/navigation/ground.hpp>
#include <orrery/navigation/navigator.hpp>
#include <orrery/navigation/settings.hpp>

namespace orrery::navigation {

/// Installs the module that a scene names as "navigation". It adds the components, and adds the
/// group "navigation" to Simulation, for other systems to go `before` or `after`.
void install(Module& module);

}  // namespace orrery::navigation
