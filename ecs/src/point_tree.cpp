// Building and changing the tree.
#include "point_tree_nodes.hpp"

namespace orrery::detail {
namespace {

using namespace tree;

// Building leaves room to insert, and merging waits for far fewer, so neither undoes the other.
constexpr std::uint32_t built_size = 24;
constexpr std::uint32_t merged_size = 12;

Split split_at(const Point& point, std::uint32_t axis) {
  return {point.entity, point.position.*axes[axis], axis};
}

// The exact median along the longest side. It leaves the points partitioned around it.
Split median_split(std::span<Point> points) {
  Box box;
  for (const Point& point : points) {
    box.cover({point.position, point.position});
  }
  const Vec3 size = box.high - box.low;
  const std::array sides{size.x, size.y, size.z};
  const auto axis = static_cast<std::uint32_t>(std::ranges::max_element(sides) - sides.begin());
  const auto middle = points.begin() + std::ssize(points) / 2;
  std::ranges::nth_element(points, middle, [axis](const Point& a, const Point& b) {
    return split_at(b, axis).is_left(a);
  });
  return split_at(*middle, axis);
}

// Partitions the points, and returns the split and the size of the left part. A sample's median is
// several times cheaper than the exact one, and nearly always good enough.
std::pair<Split, std::size_t> divide(std::span<Point> points) {
  std::array<Point, 63> sample;
  const std::size_t samples = std::min(sample.size(), (points.size() / 8) | 7U);
  for (std::size_t index = 0; index < samples; ++index) {
    sample[index] = points[index * points.size() / samples];
  }
  const Split split = median_split(std::span(sample).first(samples));
  std::size_t left = 0;
  for (Point& point : points) {
    // Swapping every point, and counting by arithmetic, avoids a branch that cannot be predicted.
    const bool is_left = split.is_left(point);
    std::swap(point, points[left]);
    left += is_left ? 1 : 0;
  }
  if (std::min(left, points.size() - left) * 3 >= points.size()) {
    return {split, left};
  }
  return {median_split(points), points.size() / 2};
}

// Takes a free slot of `width` items, or adds one.
template <class T>
std::uint32_t acquire(std::vector<T>& items, std::vector<std::uint32_t>& free, std::size_t width) {
  if (free.empty()) {
    items.resize(items.size() + width);
    return static_cast<std::uint32_t>(items.size() - width);
  }
  const std::uint32_t index = free.back();
  free.pop_back();
  return index;
}

}  // namespace

struct PointTree::Seat {
  std::uint32_t leaf = none;
  std::uint32_t slot = 0;
};

PointTree::PointTree() { assign({}); }
PointTree::~PointTree() = default;

void PointTree::assign(std::vector<Point> points) {
  std::erase_if(points, [](const Point& point) { return !finite(point.position); });
  nodes_.assign(1, {});
  buckets_.clear();
  free_pairs_.clear();
  free_buckets_.clear();
  seats_.clear();
  // Growing later would copy everything in the middle of a tick.
  buckets_.reserve(points.size() / merged_size);
  nodes_.reserve(2 * buckets_.capacity());
  free_buckets_.reserve(buckets_.capacity());
  free_pairs_.reserve(buckets_.capacity());
  build(0, points);
  // It is large enough for any rebuild.
  scratch_ = std::move(points);
}

void PointTree::put(Entity entity, const Vec3& position) {
  if (entity.index() < seats_.size() && seats_[entity.index()].leaf != none) {
    const Seat old = seats_[entity.index()];
    const Node& leaf = nodes_[old.leaf];
    Bucket& bucket = buckets_[leaf.bucket];
    if (bucket.entities[old.slot] == entity && leaf.box.closest_to(position) == position) {
      bucket.positions[old.slot] = position;
      return;
    }
    unseat(old);
  }
  if (finite(position)) {
    insert({position, entity});
  }
}

void PointTree::erase(Entity entity) {
  if (entity.index() >= seats_.size()) {
    return;
  }
  const Seat old = seats_[entity.index()];
  if (old.leaf != none && buckets_[nodes_[old.leaf].bucket].entities[old.slot] == entity) {
    unseat(old);
  }
}

void PointTree::insert(const Point& point) {
  std::uint32_t index = 0;
  while (nodes_[index].children != none) {
    Node& node = nodes_[index];
    const std::uint32_t child = node.children + (node.split.is_left(point) ? 0 : 1);
    const bool lopsided = nodes_[child].count > node.count - (node.count / 5);
    if (lopsided && node.count > 4 * bucket_capacity) {
      rebuild(index, &point);
      return;
    }
    node.cover(point);
    ++node.count;
    index = child;
  }
  if (nodes_[index].count == bucket_capacity) {
    rebuild(index, &point);
  } else {
    seat(index, point);
  }
}

void PointTree::seat(std::uint32_t leaf, const Point& point) {
  Node& node = nodes_[leaf];
  Bucket& bucket = buckets_[node.bucket];
  bucket.positions[node.count] = point.position;
  bucket.entities[node.count] = point.entity;
  if (point.entity.index() >= seats_.size()) {
    seats_.resize(point.entity.index() + std::size_t{1});
  }
  seats_[point.entity.index()] = {leaf, node.count++};
  node.cover(point);
}

void PointTree::unseat(Seat seat) {
  Node& leaf = nodes_[seat.leaf];
  Bucket& bucket = buckets_[leaf.bucket];
  const Entity leaving = bucket.entities[seat.slot];
  const std::uint32_t last = --leaf.count;
  bucket.positions[seat.slot] = bucket.positions[last];
  bucket.entities[seat.slot] = bucket.entities[last];
  seats_[bucket.entities[last].index()] = seat;
  seats_[leaving.index()] = {};

  std::uint32_t highest_sparse = none;
  for (std::uint32_t index = leaf.parent; index != none; index = nodes_[index].parent) {
    if (--nodes_[index].count <= merged_size) {
      highest_sparse = index;
    }
  }
  if (highest_sparse != none) {
    rebuild(highest_sparse, nullptr);
  }
}

void PointTree::rebuild(std::uint32_t node, const Point* extra) {
  scratch_.clear();
  if (extra != nullptr) {
    scratch_.push_back(*extra);
  }
  dismantle(node);
  build(node, scratch_);
}

// Moves a subtree's points to the scratch list, and frees everything below its root.
void PointTree::dismantle(std::uint32_t node) {
  const Node& old = nodes_[node];
  if (old.children != none) {
    dismantle(old.children);
    dismantle(old.children + 1);
    free_pairs_.push_back(old.children);
    return;
  }
  const Bucket& bucket = buckets_[old.bucket];
  for (std::uint32_t slot = 0; slot < old.count; ++slot) {
    scratch_.push_back({bucket.positions[slot], bucket.entities[slot]});
  }
  free_buckets_.push_back(old.bucket);
}

void PointTree::build(std::uint32_t node, std::span<Point> points) {
  Node fresh;
  fresh.parent = nodes_[node].parent;
  if (points.size() <= built_size) {
    fresh.bucket = acquire(buckets_, free_buckets_, 1);
    nodes_[node] = fresh;
    for (const Point& point : points) {
      seat(node, point);
    }
    return;
  }
  const auto [split, left] = divide(points);
  fresh.split = split;
  fresh.count = static_cast<std::uint32_t>(points.size());
  fresh.children = acquire(nodes_, free_pairs_, 2);
  for (const std::uint32_t child : {fresh.children, fresh.children + 1}) {
    nodes_[child].parent = node;
    build(child, child == fresh.children ? points.first(left) : points.subspan(left));
    fresh.box.cover(nodes_[child].box);
    fresh.least = std::min(fresh.least, nodes_[child].least);
  }
  nodes_[node] = fresh;
}

std::size_t PointTree::size() const { return nodes_.front().count; }

std::size_t PointTree::depth_below(std::uint32_t node) const {
  const std::uint32_t children = nodes_[node].children;
  return children == none ? 0 : 1 + std::max(depth_below(children), depth_below(children + 1));
}

}  // namespace orrery::detail
