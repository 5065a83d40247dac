// A bounding volume hierarchy with four children to a node, which are tested at once. It is built
// whole. Its boxes can then be changed, but not its shape.
//
// The order of a search follows that shape, so a caller's result must not depend on it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "geometry/lanes.hpp"
#include "geometry/linear.hpp"

namespace orrery::physics::detail {

struct FourBoxes {
  WideVec3<Float4> low;
  WideVec3<Float4> high;
};

/// Measures how far a box travels before it meets others. It errs on the short side.
class PathMeasure {
 public:
  PathMeasure(const Aabb& box, const Vec3& direction);

  /// Infinity for a miss.
  Float4 operator()(const FourBoxes& boxes) const {
    Float4 enter{};
    Float4 leave = Float4{} + infinity;
    const auto slab = [&](Float4 low, Float4 high, float from_low, float from_high, float rate) {
      const Float4 to_low = (low - from_high) * rate;
      const Float4 to_high = (high - from_low) * rate;
      enter = greater(enter, rate > 0 ? to_low : to_high);
      leave = lesser(leave, rate > 0 ? to_high : to_low);
    };
    slab(boxes.low.x, boxes.high.x, box_.low.x, box_.high.x, rates_.x);
    slab(boxes.low.y, boxes.high.y, box_.low.y, box_.high.y, rates_.y);
    slab(boxes.low.z, boxes.high.z, box_.low.z, box_.high.z, rates_.z);
    return enter <= leave ? enter : Float4{} + infinity;
  }

 private:
  Aabb box_;
  /// The reciprocals of the direction.
  Vec3 rates_;
};

/// Measures the distance from a box to others, with each axis scaled. It errs on the short side.
class GapMeasure {
 public:
  GapMeasure(const Aabb& box, const Vec3& scale);

  Float4 operator()(const FourBoxes& boxes) const {
    const auto gap = [](Float4 low, Float4 high, float from_low, float from_high) {
      return greater(greater(low - from_high, from_low - high), Float4{});
    };
    const WideVec3<Float4> gaps{gap(boxes.low.x, boxes.high.x, box_.low.x, box_.high.x) * scale_.x,
                                gap(boxes.low.y, boxes.high.y, box_.low.y, box_.high.y) * scale_.y,
                                gap(boxes.low.z, boxes.high.z, box_.low.z, box_.high.z) * scale_.z};
    return square_roots(gaps.dot(gaps));
  }

 private:
  Aabb box_;
  Vec3 scale_;
};

class BoxTree {
 public:
  struct Item {
    Aabb box;
    /// Below 2^31.
    std::uint32_t id = 0;
    /// Where `build` put it.
    std::uint32_t leaf = 0;
  };

  /// It reorders the items.
  void build(std::span<Item> items);
  /// An empty box is never found. A search must not come before the next `refit`, unless the box
  /// has shrunk.
  void set(std::uint32_t leaf, const Aabb& box) {
    FourBoxes& boxes = nodes_[leaf / 4].boxes;
    boxes.low.set(leaf % 4, box.low);
    boxes.high.set(leaf % 4, box.high);
  }
  void refit();
  /// Appends those whose boxes are not empty.
  void list(std::vector<Item>& items) const;

  /// Calls `visit(id)` for each item that touches the box.
  template <class Visit>
  void touching(const Aabb& box, const Visit& visit) const {
    std::array<std::uint32_t, max_waiting> waiting;
    waiting[0] = 0;
    for (std::size_t count = nodes_.empty() ? 0 : 1; count != 0;) {
      const Node& node = nodes_[waiting[--count]];
      const auto& [low, high] = node.boxes;
      for (unsigned found =
               bits_of((low.x <= box.high.x) & (low.y <= box.high.y) & (low.z <= box.high.z) &
                       (high.x >= box.low.x) & (high.y >= box.low.y) & (high.z >= box.low.z));
           found != 0; found &= found - 1) {
        const std::uint32_t child = node.children[static_cast<unsigned>(std::countr_zero(found))];
        if (child >= item_bit) {
          visit(child - item_bit);
        } else {
          waiting[count++] = child;
        }
      }
    }
  }

  /// Calls `visit(id, measured)` for each item that measures no more than `limit`, which it may
  /// lower. A caller that takes no result as less than `measured` gets the same from any tree.
  template <class Measure, class Visit>
  void nearest_first(const Measure& measure, const float& limit, const Visit& visit) const {
    std::array<Waiting, max_waiting> waiting;
    waiting[0] = {0, 0};
    for (std::size_t count = nodes_.empty() ? 0 : 1; count != 0;) {
      const Waiting next = waiting[--count];
      if (next.measured > limit) {
        continue;
      }
      if (next.child >= item_bit) {
        visit(next.child - item_bit, next.measured);
        continue;
      }
      const Node& node = nodes_[next.child];
      const Float4 measured = measure(node.boxes);
      const std::size_t first = count;
      for (unsigned found = bits_of((measured <= limit) & (measured < infinity)); found != 0;
           found &= found - 1) {
        const auto lane = static_cast<unsigned>(std::countr_zero(found));
        std::size_t place = count++;
        for (; place > first && waiting[place - 1].measured < measured[lane]; --place) {
          waiting[place] = waiting[place - 1];
        }
        waiting[place] = {node.children[lane], measured[lane]};
      }
    }
  }

 private:
  static constexpr std::uint32_t item_bit = 0x80000000;
  /// No child has over three quarters of its parent's items, so a tree is at most 75 deep.
  static constexpr std::size_t max_waiting = 256;

  struct Node {
    FourBoxes boxes;
    /// The number of a later node, or an item's id with `item_bit`.
    std::array<std::uint32_t, 4> children;
  };

  struct Waiting {
    std::uint32_t child;
    float measured;
  };

  std::uint32_t add_node(std::span<Item> items);

  std::vector<Node> nodes_;
};

}  // namespace orrery::physics::detail
