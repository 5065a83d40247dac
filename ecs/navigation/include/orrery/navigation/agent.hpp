// An entity that walks to where it is sent, round walls and other agents:
//
//   world.create(Position{}, Agent{.radius = 0.25F, .speed = 4}, Destination{{10, 0, 3}});
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::navigation {

/// How an agent is getting on, once the group "navigation" has run.
enum class AgentState : std::uint8_t {
  /// The agent has no Destination, and follows nothing.
  idle,
  /// The agent is waiting for a path.
  searching,
  /// The agent is on its way.
  moving,
  /// The agent is at its goal, or as near as the agents that came before it allow.
  arrived,
  /// There is no way to the goal. The agent sets off as soon as there is one.
  unreachable,
};
ORRERY_ENUM(AgentState, idle, searching, moving, arrived, unreachable);

/// An enableable component that makes an entity walk to its Destination. The entity needs a
/// Position, and may have no Parent. While the component is switched off, the entity neither moves
/// nor is avoided.
struct Agent {
  /// The agent's radius, from 0.01 to 100 metres.
  float radius = 0.25F;
  /// The walking speed, in metres a second. At 0, the agent does not even step aside for others.
  float speed = 4;
  /// The agent has arrived once it is within this many metres of its goal, with no wall between.
  float stop_distance = 0;
  /// How many metres the agent's Position is above a mesh.
  float lift = 0;
  /// If false, the agent walks through other agents, and they walk through it.
  bool avoids = true;
  /// If true, navigation leaves the Position alone, and a system of yours moves it by `velocity`.
  bool manual = false;

  /// How the agent is getting on. Navigation writes this.
  AgentState state = AgentState::idle;
  /// The velocity that the agent wants, having avoided the others. Navigation writes this. Its y is
  /// 0 except on a link.
  Vec3 velocity{};
  /// The NavLink that the agent is crossing, or no entity. Navigation writes this.
  Entity link{};
};
ORRERY_COMPONENT(Agent, enableable, field(radius), field(speed, minimum(0)),
                 field(stop_distance, minimum(0)), field(lift), field(avoids), field(manual),
                 field(state), field(velocity), field(link));

/// A component that says where an agent goes. Set it to send the agent elsewhere, and remove it to
/// stop the agent.
struct Destination : Vec3 {
  using Vec3::operator=;
};
ORRERY_COMPONENT(Destination, field(x), field(y), field(z));

/// A component that makes an agent go after another entity.
struct Follow {
  /// The entity to follow. While it has a Position, the agent ignores its own Destination.
  Entity target{};
};
ORRERY_COMPONENT(Follow, field(target));

}  // namespace orrery::navigation
