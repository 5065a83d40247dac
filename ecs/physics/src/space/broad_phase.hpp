// Finds boxes quickly, while some of them move, come and go. Those that keep still cost nothing.
//
// Moving boxes and still ones are in forests of their own. New boxes make a new tree, which takes
// in any that is not much larger, so a forest has few trees and each box is rebuilt only a few
// times. Moving trees are refitted when they change, and rebuilt now and then.
#pragma once

#include "geometry/box_tree.hpp"

namespace orrery::physics::detail {

class BroadPhase {
 public:
  // After these, `commit` must come before a search.
  /// Adds the box, or moves it. `restless` is a guess that a new one will soon move.
  void set(std::uint32_t id, const Aabb& box, bool restless = true);
  /// Does nothing if the id has no box.
  void remove(std::uint32_t id);
  /// Call it once a step.
  void age();
  void commit();

  [[nodiscard]] bool has(std::uint32_t id) const {
    return id < places_.size() && places_[id].group != Group::none;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  // As those of a BoxTree.
  template <class Visit>
  void touching(const Aabb& box, const Visit& visit) const {
    each_tree([&](const BoxTree& tree) { tree.touching(box, visit); });
  }
  template <class Measure, class Visit>
  void nearest_first(const Measure& measure, const float& limit, const Visit& visit) const {
    each_tree([&](const BoxTree& tree) { tree.nearest_first(measure, limit, visit); });
  }

 private:
  enum class Group : std::uint8_t { moving, still, none };
  static constexpr std::uint8_t pending = 0xff;

  struct Tier {
    BoxTree tree;
    std::size_t built = 0;
    std::size_t living = 0;
    bool stale = false;
  };

  struct Forest {
    /// Each was under a quarter of the one before when it was built.
    std::array<Tier, 16> tiers;
    std::size_t count = 0;
    /// One that has been removed again has an empty box.
    std::vector<BoxTree::Item> arrivals;
  };

  struct Place {
    Group group = Group::none;
    std::uint8_t tier = pending;
    bool moved = false;
    /// Or its position among the arrivals.
    std::uint32_t leaf = 0;
  };

  template <class Visit>
  void each_tree(const Visit& visit) const {
    for (const Forest& forest : forests_) {
      for (std::size_t tier = 0; tier < forest.count; ++tier) {
        visit(forest.tiers[tier].tree);
      }
    }
  }

  Forest& forest_of(Group group) { return forests_[static_cast<std::size_t>(group)]; }
  void enter(std::uint32_t id, const Aabb& box, Group group);
  void plant(Group group);

  std::array<Forest, 2> forests_;
  std::vector<Place> places_;
  std::vector<BoxTree::Item> listed_;
  std::size_t size_ = 0;
  unsigned steps_ = 0;
};

}  // namespace orrery::physics::detail
