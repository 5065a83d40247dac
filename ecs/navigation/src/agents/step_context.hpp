// What the parts of one step share. It holds only memory: all that lasts is in the world.
//
// Agents are taken in the order of their rows, and on any threads. So nothing here may depend on
// that order: lists are sorted by entity before they are used, and sums are of whole numbers.
#pragma once

#include <orrery/navigation/settings.hpp>

#include "agents/body.hpp"
#include "agents/navigation_state.hpp"
#include "world/grounds.hpp"

namespace orrery::navigation::detail {

/// Some consecutive rows of agents.
struct Piece {
  static constexpr std::uint32_t max_rows = 512;

  core::Rows rows;
  /// Where its bodies begin, and how many of its agents have one in this step.
  std::uint32_t first;
  std::uint32_t bodies;
  // These are by row of the chunk.
  Position* positions;
  Agent* agents;
  Wayfinding* ways;
  std::byte* paths;
  /// Null if the rows lack them.
  const Destination* destinations;
  const Follow* follows;
};

/// Within its speed, although that or the velocity may have been written since it last steered.
inline Vec2 velocity_of(const Agent& agent) {
  const Vec2 velocity = to_xz(agent.velocity);
  if (length_squared(velocity) <= squared(agent.speed * 1.001F)) [[likely]] {
    return velocity;
  }
  return in_range(agent.velocity) ? clamp_length(velocity, agent.speed) : Vec2{};
}

/// One agent, for the length of a step.
struct Walker {
  [[nodiscard]] Entity entity() const { return piece->rows.chunk->entities[row]; }
  [[nodiscard]] core::RawBuffer buffer() const {
    constexpr const ComponentType& type = component_type<PathPoint>;
    return {piece->paths + (row * core::RawBuffer::slot_size(type)), type};
  }
  [[nodiscard]] std::span<const PathPoint> corners() const {
    return {reinterpret_cast<const PathPoint*>(buffer().data()), buffer().size()};
  }
  /// A corner, or the goal if it is past the last, or if the corner is no point.
  [[nodiscard]] const Vec3& waypoint(std::size_t index) const {
    const std::span<const PathPoint> all = corners();
    return index < all.size() && in_range(all[index].point) ? all[index].point : way->goal.point;
  }

  /// It takes up these corners.
  void follow(std::span<const PathPoint> points) const {
    buffer().resize(0);
    buffer().insert(0, points.data(), points.size());
    way->plan = Plan::corners;
    way->planned = to_xz(way->goal.point);
    way->corner = 0;
    way->unchecked = 0;
    way->waiting = false;
    agent->state = AgentState::moving;
  }
  /// It drops its plan.
  void stop(AgentState state) const {
    buffer().resize(0);
    way->plan = Plan::stand;
    way->waiting = false;
    way->flow = Wayfinding::no_field;
    way->heading = {};
    way->rank = 0;
    way->pace = 1;
    way->stalled = 0;
    agent->state = state;
    agent->velocity = {};
  }
  /// It makes for its goal afresh: straight there if it can, or else by a search.
  void set_off() const {
    const Vec3 velocity = agent->velocity;
    stop(AgentState::searching);
    agent->velocity = velocity;
    way->waiting = true;
    way->ticks_since_steering = Wayfinding::long_ago;
    if (ground->is_direct(way->place, way->goal.point, agent->radius)) {
      follow({});
    }
  }

  const Piece* piece;
  std::uint32_t row;
  Agent* agent;
  Wayfinding* way;
  const Ground* ground;
};

/// What one thread finds while it goes through agents.
struct alignas(64) Findings {
  struct FieldUse {
    std::uint32_t agents = 0;
    /// Of a field that follows a target, the goal of the agent with the lowest index.
    std::uint32_t index = none;
    Place goal{};
  };

  /// Those that wait for a search, and those that walk a path of their own.
  std::vector<Walker> waiting;
  std::vector<Walker> alone;
  std::array<FieldUse, NavigationState::max_fields> fields;
  std::vector<std::pair<Entity, std::string>> faults;
  Bands watched;
  /// Sums in centimetres, from which the grid of neighbours takes its size.
  std::uint64_t sights = 0;
  std::uint64_t seen = 0;
};

struct StepContext {
  [[nodiscard]] Walker walker_at(const Piece& piece, std::uint32_t row) const {
    Agent& agent = piece.agents[row];
    return {&piece, row, &agent, &piece.ways[row], ground_for(agent.radius)};
  }
  [[nodiscard]] Walker walker_of(const Body& body) const {
    const Piece& piece = pieces[body.handle / Piece::max_rows];
    return walker_at(piece, piece.rows.begin + (body.handle % Piece::max_rows));
  }
  /// The radius must be sound.
  [[nodiscard]] const Ground* ground_for(float radius) const {
    return radius <= narrow_radius ? narrow_ground : grounds->for_radius(radius);
  }
  /// Null if the agent has none.
  [[nodiscard]] const SharedField* field_of(const Walker& walker) const {
    const std::uint8_t index = walker.way->flow;
    return index < state->fields.size() && state->fields[index].serves(*walker.way, *walker.ground)
               ? &state->fields[index]
               : nullptr;
  }
  [[nodiscard]] static std::uint32_t stamp_of(const Ground& ground, std::uint64_t fingerprint) {
    return (ground.id ^ static_cast<std::uint32_t>(fingerprint >> 16)) | 1U;
  }

  World* world;
  JobPool* pool;
  Grounds* grounds = nullptr;
  NavigationState* state = nullptr;
  NavigationSettings settings{};
  /// The ground of the narrowest agents, and how wide those may be.
  const Ground* narrow_ground = nullptr;
  float narrow_radius = 0;

  float dt = 0;
  /// An agent steers once in so many ticks, which are so many seconds.
  std::uint32_t period = 1;
  float interval = 0;

  /// Where the ground has changed since the last step, and what it was then.
  std::vector<Rect> changes{};
  std::uint64_t last_fingerprint = 0;

  std::vector<Piece> pieces{};
  /// Where each batch of pieces begins, and the last ends. No two batches share a block of rows.
  std::vector<std::size_t> batches{};
  /// Each piece has room in these for all its rows.
  std::vector<Attendance> attendance{};
  std::vector<Body> bodies{};
  /// By lane.
  std::vector<Findings> findings{};
};

}  // namespace orrery::navigation::detail
