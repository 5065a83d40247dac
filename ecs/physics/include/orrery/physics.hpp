// Collisions, rigid bodies, joints and characters: see docs/physics.md. Link orrery::physics.
#pragma once

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/collider.hpp>
#include <orrery/physics/collision_world.hpp>
#include <orrery/physics/contacts.hpp>
#include <orrery/physics/joint.hpp>
#include <orrery/physics/rigid_body.hpp>
#include <orrery/physics/settings.hpp>

namespace orrery::physics {

/// Installs the module that a scene names as "physics". It adds the components, and adds the group
/// "physics" to Simulation, for other systems to go `before` or `after`.
void install(Module& module);

}  // namespace orrery::physics
