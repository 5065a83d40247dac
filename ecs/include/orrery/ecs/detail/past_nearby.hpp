// Nearby's searches in a Past: the index answers for what is not rewound, and the history for the
// rest.
#pragma once

#include <memory>
#include <memory_resource>

#include <orrery/ecs/detail/past.hpp>
#include <orrery/ecs/nearby.hpp>
#include <orrery/ecs/resource.hpp>

namespace orrery::detail {

/// Nearby says what each of these finds. Its filters apply to the entities as they are now.
class PastNearby {
 public:
  using Found = BasicNearby::Found;

  PastNearby(const PointTree& tree, std::pmr::memory_resource* memory, const Past& past)
      : tree_(&tree), memory_(memory), past_(past) {}

  [[nodiscard]] Entity nearest(const Vec3& point) const;
  [[nodiscard]] Found nearest(const Vec3& point, std::size_t count) const;
  [[nodiscard]] Found within(const Vec3& centre, float radius) const;
  [[nodiscard]] Found in_box(const Vec3& low, const Vec3& high) const;
  [[nodiscard]] Found along(const Vec3& from, const Vec3& to, float radius) const;

  /// A copy for use inside a job. A job must not use the original.
  [[nodiscard]] PastNearby in(const Job& job) const { return {*tree_, job.temp, past_}; }

 private:
  /// Takes the displaced out of what the index found, and adds those that were in the region.
  template <class Region>
  Found rewound(Found found, const Region& region) const;

  const PointTree* tree_;
  std::pmr::memory_resource* memory_;
  Past past_;
};

/// An index for code outside a system, where no schedule keeps one.
class OwnIndex {
 public:
  OwnIndex(World& world, const Filter& filter);
  [[nodiscard]] const PointTree& refreshed();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class... Filters>
class RewindSource<Nearby<Filters...>> {
 public:
  explicit RewindSource(World& world)
      : tree_(&Cache<Index>(world)->refreshed()), memory_(std::pmr::new_delete_resource()) {}
  RewindSource(const Parameter<Nearby<Filters...>>& present, const Task& task)
      : tree_(present.tree), memory_(task.temp) {
    task.temp->rewind();
  }
  /// The index is made later, when a server takes no more components.
  static void prepare(World& world) { static_cast<void>(filter_in(world)); }

  [[nodiscard]] PastNearby in(const Past& past) const { return {*tree_, memory_, past}; }

 private:
  struct Index : OwnIndex {
    explicit Index(World& world) : OwnIndex(world, filter_in(world)) {}
  };

  static Filter filter_in(World& world) {
    return make_filter<With<Position>, Filters...>(world.storage().registry());
  }

  const PointTree* tree_;
  std::pmr::memory_resource* memory_;
};

}  // namespace orrery::detail
