// An entity that walks to where it is sent, round walls and other agents:
//
//   world.create(Position{}, Agent{.radius = 0.25F, .speed = 4}, Destination{{10, 0, 3}});
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::navigation {

enum class AgentState : std::uint8_t {
  /// It has no Destination, and follows nothing.
  idle,
  /// It waits for a path.
  searching,
  moving,
  /// It is there, or as near as those who came before it allow.
  arrived,
  /// There is no way there. It sets off as soon as there is one.
  unreachable,
};
ORRERY_ENUM(AgentState, idle, searching, moving, arrived, unreachable);

/// Its entity needs a Position, and may have no Parent. Switched off, it neither moves nor is
/// avoided.
struct Agent {
  float radius = 0.25F;
  /// In metres a second. At 0 it cannot be made to step aside either.
  float speed = 4;
  /// It has arrived once it is this near, with no wall between.
  float stop_distance = 0;
  /// How far its Position is above a mesh.
  float lift = 0;
  /// If not, it walks through other agents, and they through it.
  bool avoids = true;
  /// The module then leaves its Position alone, and a system moves it by `velocity`.
  bool manual = false;

  // The module keeps these.
  AgentState state = AgentState::idle;
  /// How it wishes to move, having avoided the others. Its y is 0 except on a link.
  Vec3 velocity{};
  /// The NavLink that it is crossing.
  Entity link{};
};
ORRERY_COMPONENT(Agent, enableable, field(radius), field(speed, minimum(0)),
                 field(stop_distance, minimum(0)), field(lift), field(avoids), field(manual),
                 field(state), field(velocity), field(link));

/// Where an agent goes. Set it to send the agent elsewhere, and remove it to stop it.
struct Destination : Vec3 {
  using Vec3::operator=;
};
ORRERY_COMPONENT(Destination, field(x), field(y), field(z));

/// While the target has a Position, an agent goes after it, and not to its Destination.
struct Follow {
  Entity target{};
};
ORRERY_COMPONENT(Follow, field(target));

}  // namespace orrery::navigation
