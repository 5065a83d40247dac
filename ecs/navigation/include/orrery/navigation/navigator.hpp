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

struct PathPoint {
  Vec3 point{};
  /// The NavLink that leads from here to the next point.
  Entity link{};
};
ORRERY_COMPONENT(PathPoint, buffer(0), field(point), field(link));

/// Each answer is for an agent of `radius`. A point that is not finite has no answer, and a radius
/// that no Agent could have throws Error.
class Navigator {
 public:
  /// For code that has the World. It is valid until the ground changes.
  explicit Navigator(World& world);

  /// Nothing if no ground is walkable.
  [[nodiscard]] std::optional<Vec3> nearest_walkable(const Vec3& point, float radius = 0.25F) const;
  /// Whether it can walk straight from one to the other. Not if either is in a wall.
  [[nodiscard]] bool clear_line(const Vec3& from, const Vec3& to, float radius = 0.25F) const;
  /// Whether there is a path. It does not search.
  [[nodiscard]] bool reachable(const Vec3& from, const Vec3& to, float radius = 0.25F) const;
  /// The start, the corners and the end, or nothing if there is no way. It searches at once,
  /// outside the budget.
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
