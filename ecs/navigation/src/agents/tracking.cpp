#include "agents/tracking.hpp"

#include "agents/avoidance.hpp"
#include "world/validation.hpp"

namespace orrery::navigation::detail {
namespace {

/// Agents in one strip of ground steer in the same tick, so two that meet share the work of
/// avoiding.
constexpr float strip_width = 16;
/// A goal that moves further between two looks is a new one, and has not drifted.
constexpr float goal_jump = 2;
/// A path is renewed when its goal has drifted by this share of the distance.
constexpr float drift_share = 0.2F;
constexpr float least_seconds_between_searches = 0.25F;

class Tracker {
 public:
  Tracker(StepContext& step, const Piece& piece, Findings& findings)
      : step_(&step),
        piece_(&piece),
        findings_(&findings),
        phase_(static_cast<std::uint32_t>(step.state->steps % step.period)),
        has_parent_(piece.rows.chunk->archetype->has(core::built_in::parent)) {}

  void track(std::uint32_t row, Attendance& attendance) {
    attendance = {};
    if (!admit(row)) {
      return;
    }
    const Walker walker = step_->walker_at(*piece_, row);
    Wayfinding& way = *walker.way;
    if (way.crossing && keeps_crossing(walker)) {
      return;
    }
    way.ticks_since_steering = std::min(way.ticks_since_steering + 1, Wayfinding::long_ago);
    const float z = piece_->positions[row].z;
    const bool due = way.ticks_since_steering >= step_->period || is_phase_of(z);
    if (due || !goes_on_as_before(walker)) {
      review(walker, due);
      if (way.stamp == 0) {
        return;
      }
    }
    count(walker);
    const Agent& agent = *walker.agent;
    attendance = {way.place.point.z, agent.avoids ? agent.radius : 0,
                  due || way.ticks_since_steering >= step_->period};
    if (attendance.steers && agent.avoids) {
      findings_->watched.mark(
          attendance.z,
          agent.radius + std::max(full_sight(agent), least_sight(agent, step_->interval)));
    }
  }

 private:
  enum class Whereabouts : std::uint8_t {
    known,
    /// The ground has changed, but its plan may still hold.
    on_new_ground,
    /// Nothing that it knew holds.
    elsewhere,
    nowhere,
  };

  struct Wanted {
    Vec3 point;
    Entity target;
  };

  [[nodiscard]] bool is_phase_of(float z) const {
    return static_cast<std::uint32_t>((z + max_coordinate) / strip_width) % step_->period == phase_;
  }

  /// If a system has put it somewhere else, it leaves the link and starts afresh.
  [[nodiscard]] bool keeps_crossing(const Walker& walker) const {
    Wayfinding& way = *walker.way;
    const Vec3 feet = piece_->positions[walker.row] - (up * walker.agent->lift);
    const Vec3& end = walker.waypoint(way.corner);
    if (walker.agent->manual || distance(way.place.point, feet) + distance(feet, end) <
                                    distance(way.place.point, end) + goal_jump) {
      return true;
    }
    way.crossing = false;
    way.stamp = 0;
    walker.agent->link = {};
    return false;
  }

  /// Whether nothing that needs an answer in this very tick has happened to it. It reads no ground.
  [[nodiscard]] bool goes_on_as_before(const Walker& walker) const {
    const Wayfinding& way = *walker.way;
    const float lift = walker.ground->storey != infinity ? walker.agent->lift : 0;
    const bool same_goal = piece_->destinations != nullptr
                               ? piece_->destinations[walker.row] == way.asked && !way.target
                               : walker.agent->state == AgentState::idle;
    return piece_->follows == nullptr && same_goal && !way.waiting &&
           way.stamp == StepContext::stamp_of(*walker.ground, step_->state->ground_fingerprint) &&
           piece_->positions[walker.row] == way.place.point + (up * lift) &&
           (walker.agent->state == AgentState::moving) == (way.plan != Plan::stand);
  }

  /// Afterwards its place and goal can be trusted, unless its stamp is 0.
  void review(const Walker& walker, bool due) const {
    Wayfinding& way = *walker.way;
    const Whereabouts found = locate(walker);
    if (found == Whereabouts::nowhere) {
      way.stamp = 0;
      walker.stop(wanted_by(walker) ? AgentState::unreachable : AgentState::idle);
      return;
    }
    look_at_goal(walker, found, due);
    const bool has_goal =
        way.plan != Plan::stand || way.waiting || walker.agent->state == AgentState::arrived;
    if (has_goal && !walker.ground->has(way.goal)) {
      walker.stop(AgentState::idle);
    }
    if (way.plan == Plan::headings && step_->field_of(walker) == nullptr) {
      walker.set_off();
    }
  }

  bool admit(std::uint32_t row) {
    Agent& agent = piece_->agents[row];
    const Position& position = piece_->positions[row];
    if (is_sound(agent) && in_range(position) && !has_parent_ &&
        step_->ground_for(agent.radius) != nullptr) [[likely]] {
      return true;
    }
    try {
      check_agent(agent, has_parent_);
      check_point("the Position", position);
      throw Error("it is over " + std::to_string(GridGround::max_span) +
                  " of the grid's cells wide");
    } catch (const Error& error) {
      findings_->faults.emplace_back(piece_->rows.chunk->entities[row], error.what());
    }
    piece_->ways[row] = {};
    agent.state = AgentState::idle;
    agent.velocity = {};
    agent.link = {};
    return false;
  }

  [[nodiscard]] Whereabouts locate(const Walker& walker) const {
    Wayfinding& way = *walker.way;
    const Ground& ground = *walker.ground;
    const Vec3& position = piece_->positions[walker.row];
    const float lift = ground.storey != infinity ? walker.agent->lift : 0;
    const std::uint32_t stamp = StepContext::stamp_of(ground, step_->state->ground_fingerprint);
    const bool same_ground = way.stamp == stamp && ground.has(way.place);
    if (same_ground && position == way.place.point + (up * lift)) [[likely]] {
      return Whereabouts::known;
    }

    const Vec3 feet = position - (up * lift);
    const float radius = walker.agent->radius;
    const float near = goal_jump + (walker.agent->speed * step_->dt);
    if (same_ground && distance(feet, way.place.point) < near) {
      Place moved = ground.slide(way.place, to_xz(feet - way.place.point), radius);
      moved.point.y = ground.storey != infinity ? moved.point.y : feet.y;
      if (distance_on_plane(moved.point, feet) < 0.01F &&
          std::abs(moved.point.y - feet.y) < ground.storey) {
        way.place = moved;
        return Whereabouts::known;
      }
    }
    const std::optional<Place> place = ground.nearest(feet, radius, none);
    if (!place) {
      return Whereabouts::nowhere;
    }
    // One that a system holds far off the ground has stayed too, or it would search in every tick.
    const bool stayed = distance(place->point, way.place.point) < near &&
                        (!same_ground || ground.region_of(*place) == ground.region_of(way.place));
    const bool was_current = way.stamp == StepContext::stamp_of(ground, step_->last_fingerprint);
    way.place = *place;
    way.stamp = stamp;
    if (!stayed || !(same_ground || was_current)) {
      return Whereabouts::elsewhere;
    }
    return same_ground ? Whereabouts::known : Whereabouts::on_new_ground;
  }

  [[nodiscard]] std::optional<Wanted> wanted_by(const Walker& walker) const {
    if (piece_->follows != nullptr) {
      const Entity target = piece_->follows[walker.row].target;
      const core::Location where = step_->world->storage().entities().locate(target);
      if (where.chunk != nullptr && where.has(core::built_in::parent)) {
        return Wanted{
            value_at<const LocalToWorld>(where, core::built_in::local_to_world)->position(),
            target};
      }
      if (where.chunk != nullptr && where.has(core::built_in::position)) {
        return Wanted{*value_at<const Position>(where, core::built_in::position), target};
      }
    }
    if (piece_->destinations != nullptr) {
      return Wanted{piece_->destinations[walker.row], {}};
    }
    return std::nullopt;
  }

  void look_at_goal(const Walker& walker, Whereabouts found, bool due) const {
    Wayfinding& way = *walker.way;
    const AgentState state = walker.agent->state;
    const std::optional<Wanted> wanted = wanted_by(walker);
    if (!wanted || !in_range(wanted->point)) {
      const AgentState halted = wanted ? AgentState::unreachable : AgentState::idle;
      if (state != halted || way.plan != Plan::stand) {
        walker.stop(halted);
      }
      // So that any point will be a new one.
      way.asked = up * (2 * max_coordinate);
      return;
    }
    // A fast target moves further than that in every tick.
    const float jump =
        wanted->target && state == AgentState::moving
            ? std::max(goal_jump, drift_share * distance_on_plane(way.place.point, wanted->point))
            : goal_jump;
    const bool is_new = found == Whereabouts::elsewhere || wanted->target != way.target ||
                        !is_consistent(walker) ||
                        !(distance_squared(wanted->point, way.asked) < squared(jump));
    const bool moved = wanted->point != way.asked;
    // One that stands still takes up a Destination at once, however near it is to the last.
    const bool at_once = moved && !wanted->target && state != AgentState::moving;
    if (!is_new && !at_once && found == Whereabouts::known && !(moved && due)) [[likely]] {
      return;
    }
    const Place old_goal = way.goal;
    const std::optional<Place> goal =
        walker.ground->goal_for(way.place, wanted->point, walker.agent->radius);
    way.asked = wanted->point;
    way.target = wanted->target;
    if (!goal) {
      walker.stop(AgentState::unreachable);
      return;
    }
    way.goal = *goal;
    if (is_new || at_once || state == AgentState::unreachable ||
        (state == AgentState::arrived && has_lost_sight(walker, old_goal))) {
      walker.set_off();
    } else if (state == AgentState::moving) {
      review_plan(walker, old_goal, found == Whereabouts::on_new_ground);
    }
  }

  /// Whether its goal has moved behind a wall.
  static bool has_lost_sight(const Walker& walker, const Place& old_goal) {
    const Wayfinding& way = *walker.way;
    return !walker.ground->is_clear(way.place, way.goal.point, 0) && in_range(old_goal.point) &&
           walker.ground->is_clear(way.place, old_goal.point, 0);
  }

  /// Whether its state and its plan go together, as they do unless one was written from outside.
  static bool is_consistent(const Walker& walker) {
    const Wayfinding& way = *walker.way;
    switch (walker.agent->state) {
      case AgentState::searching:
        return way.waiting;
      case AgentState::moving:
        return way.plan != Plan::stand;
      case AgentState::arrived:
      case AgentState::unreachable:
        return way.plan == Plan::stand && !way.waiting;
      default:
        return false;
    }
  }

  void review_plan(const Walker& walker, const Place& old_goal, bool ground_changed) const {
    Wayfinding& way = *walker.way;
    if (way.plan == Plan::headings) {
      // Its field sees to both, unless the goal has left it.
      if (!way.target && way.goal.node != old_goal.node) {
        walker.set_off();
      }
      return;
    }
    const float drift = distance(to_xz(way.goal.point), way.planned);
    const bool drifted =
        drift > std::max(drift_share * distance_on_plane(way.place.point, way.goal.point), 0.5F) &&
        way.unchecked >= least_seconds_between_searches;
    if (drifted || (ground_changed && crosses_change(walker))) {
      way.waiting = true;
      if (walker.ground->is_direct(way.place, way.goal.point, walker.agent->radius)) {
        walker.follow({});
      }
    }
  }

  [[nodiscard]] bool crosses_change(const Walker& walker) const {
    Vec2 from = to_xz(walker.way->place.point);
    const std::size_t last = walker.corners().size();
    for (std::size_t index = std::min<std::size_t>(walker.way->corner, last); index <= last;
         ++index) {
      const Vec2 to = to_xz(walker.waypoint(index));
      if (std::ranges::any_of(step_->changes, [&](const Rect& change) {
            return change.grown(walker.agent->radius).touches(from, to);
          })) {
        return true;
      }
      from = to;
    }
    return false;
  }

  /// Tells the planner what the agent uses and needs.
  void count(const Walker& walker) const {
    Wayfinding& way = *walker.way;
    if (way.plan == Plan::stand && !way.waiting) {
      return;
    }
    const SharedField* field = step_->field_of(walker);
    if (field == nullptr) {
      way.flow = Wayfinding::no_field;
    } else {
      Findings::FieldUse& use = findings_->fields[way.flow];
      ++use.agents;
      if (field->target && walker.entity().index() < use.index) {
        use.index = walker.entity().index();
        use.goal = way.goal;
      }
    }
    if (way.waiting) {
      findings_->waiting.push_back(walker);
    } else if (field == nullptr && way.corner < walker.buffer().size()) {
      findings_->alone.push_back(walker);
    }
  }

  StepContext* step_;
  const Piece* piece_;
  Findings* findings_;
  std::uint32_t phase_;
  bool has_parent_;
};

}  // namespace

void track_agents(StepContext& step, const Piece& piece, Findings& findings) {
  Tracker tracker(step, piece, findings);
  for (std::uint32_t row = piece.rows.begin; row < piece.rows.end; ++row) {
    tracker.track(row, step.attendance[piece.first + row - piece.rows.begin]);
  }
}

}  // namespace orrery::navigation::detail
