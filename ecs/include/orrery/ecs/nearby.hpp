// Finding entities by position from inside a system.
#pragma once

#include <memory_resource>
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
  /// Each has an `entity` and its `position`.
  using Found = std::pmr::vector<IndexedPoint>;

  BasicNearby(const PointTree& tree, std::pmr::memory_resource* temp) : tree_(&tree), temp_(temp) {}

  /// The entity with the least `length_squared(position - point)`, or no entity.
  [[nodiscard]] Entity nearest(const Vec3& point) const;
  /// Up to `count` entities, nearest first.
  [[nodiscard]] Found nearest(const Vec3& point, std::size_t count) const;
  /// Nearest first.
  [[nodiscard]] Found within(const Vec3& centre, float radius) const;
  /// In the order of their ids.
  [[nodiscard]] Found in_box(const Vec3& low, const Vec3& high) const;
  /// Within `radius` of the segment, in the order in which it passes them.
  [[nodiscard]] Found along(const Vec3& from, const Vec3& to, float radius) const;

 protected:
  [[nodiscard]] const PointTree& tree() const { return *tree_; }

 private:
  const PointTree* tree_;
  std::pmr::memory_resource* temp_;
};

}  // namespace detail

/// A system parameter: a spatial index of the entities that have a finite Position and pass the
/// filters, as the systems before this one left them. A child counts as where its LocalToWorld
/// says.
///
/// Answers are exact, borders count as inside, and ties go to the lowest id. Nothing is found for
/// an argument that is not finite. Lists are in temp memory.
template <detail::FilterTerm... Filters>
class Nearby : public detail::BasicNearby {
 public:
  using BasicNearby::BasicNearby;

  /// A copy for use inside a job. A job must not use the original.
  [[nodiscard]] Nearby in(const Job& job) const { return {tree(), job.temp}; }
};

}  // namespace orrery
