#include "geometry/box_tree.hpp"

namespace orrery::physics::detail {
namespace {

// More than rounding can have moved it by.
Aabb padded(const Aabb& box) {
  return grown(box, 2e-4F + (1e-6F * largest(higher(magnitudes(box.low), magnitudes(box.high)))));
}

float rate_of(float step) { return std::abs(step) > 1e-20F ? 1 / step : 1e20F; }

float Vec3::* longest_axis(const Vec3& sides) {
  if (sides.x >= sides.y && sides.x >= sides.z) {
    return &Vec3::x;
  }
  return sides.z >= sides.y ? &Vec3::z : &Vec3::y;
}

// Reorders the items, and returns how many go in the first part. They are cut in the middle of
// their centres' longest side, or by count where that would leave nodes half empty or a part small.
std::size_t split_items(std::span<BoxTree::Item> items) {
  Aabb centres;
  Vec3 sizes = splat(1e-6F);
  for (const BoxTree::Item& item : items) {
    centres = joined(centres, item.box.low + item.box.high);
    sizes += item.box.high - item.box.low;
  }
  // A side is measured in items, because a mesh may be stretched after its tree is built.
  const auto axis = longest_axis(over(centres.high - centres.low, sizes));
  const auto along = [axis](const BoxTree::Item& item) {
    return item.box.low.*axis + item.box.high.*axis;
  };
  if (items.size() > 16) {
    const float middle = centres.centre().*axis;
    const std::size_t above = std::ranges::partition(
                                  items, [middle](float place) { return place < middle; }, along)
                                  .size();
    if (4 * above >= items.size() && 4 * above <= 3 * items.size()) {
      return items.size() - above;
    }
  }
  const std::size_t half = items.size() > 4 ? (items.size() + 3) / 8 * 4 : items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {}, along);
  return half;
}

float least_lane(Float4 lanes) { return std::min({lanes[0], lanes[1], lanes[2], lanes[3]}); }
float greatest_lane(Float4 lanes) { return std::max({lanes[0], lanes[1], lanes[2], lanes[3]}); }

}  // namespace

PathMeasure::PathMeasure(const Aabb& box, const Vec3& direction)
    : box_(padded(box)), rates_{rate_of(direction.x), rate_of(direction.y), rate_of(direction.z)} {}

GapMeasure::GapMeasure(const Aabb& box, const Vec3& scale) : box_(padded(box)), scale_(scale) {}

void BoxTree::build(std::span<Item> items) {
  nodes_.clear();
  if (!items.empty()) {
    nodes_.reserve((items.size() / 2) + 1);
    add_node(items);
    refit();
  }
}

std::uint32_t BoxTree::add_node(std::span<Item> items) {
  const auto number = static_cast<std::uint32_t>(nodes_.size());
  nodes_.emplace_back();
  std::array<std::span<Item>, 4> parts{items};
  for (std::size_t index = 1; index < std::min(items.size(), parts.size()); ++index) {
    std::span<Item>& whole = *std::ranges::max_element(parts, {}, &std::span<Item>::size);
    if (whole.size() <= 4 && items.size() > 4) {
      break;
    }
    const std::size_t first = whole.size() > 4 ? split_items(whole) : 1;
    parts[index] = whole.subspan(first);
    whole = whole.first(first);
  }
  for (std::uint32_t lane = 0; lane < parts.size(); ++lane) {
    const std::span<Item> part = parts[lane];
    std::uint32_t child = item_bit;
    set((4 * number) + lane, part.size() == 1 ? part[0].box : Aabb{});
    if (part.size() == 1) {
      part[0].leaf = (4 * number) + lane;
      child += part[0].id;
    } else if (part.size() > 1) {
      child = add_node(part);
    }
    nodes_[number].children[lane] = child;
  }
  return number;
}

void BoxTree::refit() {
  for (auto number = static_cast<std::uint32_t>(nodes_.size()); number-- != 0;) {
    for (std::uint32_t lane = 0; lane < 4; ++lane) {
      if (const std::uint32_t child = nodes_[number].children[lane]; child < item_bit) {
        const auto& [low, high] = nodes_[child].boxes;
        set((4 * number) + lane,
            {{least_lane(low.x), least_lane(low.y), least_lane(low.z)},
             {greatest_lane(high.x), greatest_lane(high.y), greatest_lane(high.z)}});
      }
    }
  }
}

void BoxTree::list(std::vector<Item>& items) const {
  for (const Node& node : nodes_) {
    for (std::size_t lane = 0; lane < 4; ++lane) {
      const Aabb box{node.boxes.low.get(lane), node.boxes.high.get(lane)};
      if (node.children[lane] >= item_bit && !box.empty()) {
        items.push_back({box, node.children[lane] - item_bit});
      }
    }
  }
}

}  // namespace orrery::physics::detail
