// Questions about the ground, for any system or handler:
//
//   void order(Destination& goal, const Click& click, Navigator navigator) {
//     if (const auto place = navigator.nearest_walkable(click.point)) goal = *place;
//   }
//
// A system sees the ground as it was when it began, and all its threads may ask at once.
#pragma once

#include <optional>
#include <vector>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/navigation/detail/ground_user.hpp>

namespace orrery::navigation {

/// One point of a path, as Navigator::find_path gives it. Navigation also keeps a buffer of these
/// on each agent, whose contents may change in any release.
struct PathPoint {
  /// The place, in the world's frame.
  Vec3 point{};
  /// The NavLink that leads from here to the next point, or no entity if that stretch is walked.
  Entity link{};
};
ORRERY_COMPONENT(PathPoint, buffer(0), field(point), field(link));

/// A parameter of systems and handlers that answers questions about the ground. Each answer is for
/// an agent of `radius` metres. A point that is not finite has no answer, and a radius that no
/// Agent could have throws Error.
class Navigator {
 public:
  /// Makes one in code that has the World. It is valid until the ground changes.
  explicit Navigator(World& world);

  /// Returns the point if it is walkable, or else the nearest that is. Returns nothing if no ground
  /// is walkable.
  [[nodiscard]] std::optional<Vec3> nearest_walkable(const Vec3& point, float radius = 0.25F) const;
  /// Returns true if an agent can walk straight from one point to the other. It is false if either
  /// is in a wall.
  [[nodiscard]] bool clear_line(const Vec3& from, const Vec3& to, float radius = 0.25F) const;
  /// Returns true if there is a path between the points. It needs no search to tell.
  [[nodiscard]] bool reachable(const Vec3& from, const Vec3& to, float radius = 0.25F) const;
  /// Returns a path's start, corners and end, or an empty list if there is no way. It searches at
  /// once, outside NavigationSettings::search_budget.
  [[nodiscard]] std::vector<PathPoint> find_path(const Vec3& from, const Vec3& to,
                                                 float radius = 0.25F) const;

 private:
  friend orrery::detail::Parameter<Navigator>;
  explicit Navigator(const detail::Grounds& grounds) : grounds_(&grounds) {}

  const detail::Grounds* grounds_;
};

}  // namespace orrery::navigation

namespace orrery::detail {

template <>
struct Parameter<navigation::Navigator> : navigation::detail::GroundUser {
  using GroundUser::GroundUser;
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(navigation::Navigator(grounds()));
  }
};

template <>
struct Argument<navigation::Navigator> {
  static void prepare(World& world) { navigation::detail::declare_ground(world); }
  static navigation::Navigator from(const Call& call) { return navigation::Navigator(*call.world); }
};

}  // namespace orrery::detail
