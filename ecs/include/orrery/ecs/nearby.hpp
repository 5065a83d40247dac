// Finding entities by position from inside a system.
#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include <orrery/ecs/detail/filter.hpp>
#include <orrery/ecs/job.hpp>
#include <orrery/ecs/position.hpp>

namespace orrery {

namespace detail {

class PointTree;

struct IndexedPoint {
  Vec3 position;
  Entity entity;
};

class BasicNearby {
 public:
  /// A list of results in temp memory. Each has an `entity` and its `position`.
  using Found = std::pmr::vector<IndexedPoint>;

  /// @private For Orrery's own use.
  BasicNearby(const PointTree& tree, std::pmr::memory_resource* temp,
              std::span<const Position> rows = {})
      : tree_(&tree), temp_(temp), rows_(rows) {}

  /// Returns the entity with the least `length_squared(position - point)`, or no entity if there is
  /// none.
  [[nodiscard]] Entity nearest(const Vec3& point) const;
  /// Returns the `count` entities nearest to the point, or all if there are fewer, nearest first.
  [[nodiscard]] Found nearest(const Vec3& point, std::size_t count) const;
  /// Returns the entities within `radius` metres of the centre, nearest first.
  [[nodiscard]] Found within(const Vec3& centre, float radius) const;
  /// Returns the entities in an axis-aligned box, in the order of their ids.
  [[nodiscard]] Found in_box(const Vec3& low, const Vec3& high) const;
  /// Returns the entities within `radius` metres of a segment, in the order in which it passes
  /// them.
  [[nodiscard]] Found along(const Vec3& from, const Vec3& to, float radius) const;

 protected:
  [[nodiscard]] const PointTree& tree() const { return *tree_; }
  /// Where a later row is likely to search, if this one searches here and that is worth knowing.
  [[nodiscard]] const Position* coming_search(const Vec3& point) const;

 private:
  void look_ahead(const Vec3& point) const;

  const PointTree* tree_;
  std::pmr::memory_resource* temp_;
  /// The positions of the system's present row and of those that it will run for next.
  std::span<const Position> rows_;
};

}  // namespace detail

/// A system parameter that finds entities by position. It indexes the entities that have a finite
/// Position and pass the filters, as the systems before this one left them. A child counts as being
/// where its LocalToWorld says.
///
/// Answers are exact, borders count as inside, and ties go to the lowest id. Nothing is found for
/// an argument that is not finite. Lists are in temp memory.
template <detail::FilterTerm... Filters>
class Nearby : public detail::BasicNearby {
 public:
  using BasicNearby::BasicNearby;

  /// Returns a copy for use inside a job. A job must not use the original.
  [[nodiscard]] Nearby in(const Job& job) const { return {tree(), job.temp}; }
};

}  // namespace orrery
