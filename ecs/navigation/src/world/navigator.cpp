#include <orrery/navigation/navigator.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/rigid_body.hpp>

#include "world/grounds.hpp"
#include "world/validation.hpp"

namespace orrery::navigation {

const orrery::detail::Resources::Slot& detail::declare_ground(World& world) {
  for (const ComponentType* type : {&component_type<NavGrid>, &component_type<NavMesh>,
                                    &component_type<NavObstacle>, &component_type<NavLink>}) {
    world.storage().registry().id_of(*type);
  }
  world.resources().declare(Resource<NavCosts>::type);
  return world.resources().declare(Cache<Grounds>::type);
}

detail::GroundUser::GroundUser(core::SystemSetup& setup) : slot_(&declare_ground(setup.host())) {
  std::weak_ptr<JobPool*>& lent = setup.host().extension<LentPool>().pool;
  lent_pool_ = lent.lock();
  if (!lent_pool_ || *lent_pool_ != &setup.pool()) {
    lent = lent_pool_ = std::make_shared<JobPool*>(&setup.pool());
  }
  for (const ComponentType* type :
       {&component_type<Position>, &component_type<Rotation>, &component_type<Scale>,
        &component_type<NavGrid>, &component_type<NavMesh>, &component_type<NavObstacle>,
        &component_type<NavLink>, &component_type<physics::Collider>,
        &component_type<physics::ColliderPart>, &component_type<physics::RigidBody>}) {
    setup.uses(type, false);
  }
  setup.uses(&Resource<NavCosts>::type, false);
}

void detail::GroundUser::prepare() const { grounds().refresh(); }

namespace {

/// A question's ground, and the place at which it starts.
struct Start {
  Start(const detail::Grounds& grounds, const Vec3& point, float radius) {
    detail::check_radius(radius);
    ground = grounds.for_radius(radius);
    if (ground != nullptr && detail::in_range(point)) {
      place = ground->nearest(point, radius, detail::none);
    }
  }

  [[nodiscard]] std::optional<detail::Place> goal_for(const Vec3& point, float radius) const {
    return place && detail::in_range(point) ? ground->goal_for(*place, point, radius)
                                            : std::nullopt;
  }

  const detail::Ground* ground;
  std::optional<detail::Place> place;
};

}  // namespace

Navigator::Navigator(World& world) {
  detail::Grounds& grounds = *Cache<detail::Grounds>(world);
  grounds.refresh();
  grounds_ = &grounds;
}

std::optional<Vec3> Navigator::nearest_walkable(const Vec3& point, float radius) const {
  const Start start(*grounds_, point, radius);
  return start.place ? std::optional(start.place->point) : std::nullopt;
}

bool Navigator::clear_line(const Vec3& from, const Vec3& to, float radius) const {
  const Start start(*grounds_, from, radius);
  const Start end(*grounds_, to, radius);
  return start.place && end.place && start.ground->is_at(*start.place, from) &&
         end.ground->is_at(*end.place, to) &&
         start.ground->is_clear(*start.place, end.place->point, radius);
}

bool Navigator::reachable(const Vec3& from, const Vec3& to, float radius) const {
  // Not `goal_for`: with that, putting a wall on the goal would open a way to it.
  const Start start(*grounds_, from, radius);
  const Start end(*grounds_, to, radius);
  return start.place && end.place &&
         start.ground->leads(start.ground->region_of(*start.place),
                             start.ground->region_of(*end.place));
}

std::vector<PathPoint> Navigator::find_path(const Vec3& from, const Vec3& to, float radius) const {
  const Start start(*grounds_, from, radius);
  const std::optional<detail::Place> goal = start.goal_for(to, radius);
  if (!start.place || !goal) {
    return {};
  }
  return grounds_->with_memory([&](detail::SearchMemory& memory) {
    start.ground->search(*start.place, *goal, radius, memory);
    return memory.path;
  });
}

}  // namespace orrery::navigation
