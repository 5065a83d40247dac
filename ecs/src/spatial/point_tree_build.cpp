// Building the whole tree, or a part of it, from a list of points.
#include <bit>

#include <orrery/ecs/detail/prefetch.hpp>

#include "spatial/point_tree.hpp"

namespace orrery::detail {
namespace {

using namespace tree;

Split split_at(const Slot& point, std::uint32_t axis) {
  return {point.entity(), point.position.*axes[axis], axis};
}

// The exact median along the longest side. It leaves the points partitioned around it.
Split median_split(std::span<Slot> points) {
  Box box;
  for (const Slot& point : points) {
    box.cover({point.position, point.position});
  }
  const Vec3 size = box.high - box.low;
  const std::array sides{size.x, size.y, size.z};
  const auto axis = static_cast<std::uint32_t>(std::ranges::max_element(sides) - sides.begin());
  const auto middle = points.begin() + std::ssize(points) / 2;
  std::ranges::nth_element(points, middle, [axis](const Slot& a, const Slot& b) {
    return split_at(b, axis).is_left(a);
  });
  return split_at(*middle, axis);
}

// Partitions the points, and returns the split and the size of the left part. A sample's median is
// several times cheaper than the exact one, and nearly always good enough.
std::pair<Split, std::size_t> divide(std::span<Slot> points) {
  std::array<Slot, 63> sample;
  const std::size_t samples = std::min(sample.size(), (points.size() / 8) | 7U);
  for (std::size_t index = 0; index < samples; ++index) {
    sample[index] = points[index * points.size() / samples];
  }
  const Split split = median_split(std::span(sample).first(samples));
  std::size_t left = 0;
  for (Slot& point : points) {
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

Node leaf_of(std::span<const Slot> points, std::uint32_t bucket) {
  Node leaf;
  leaf.bucket = bucket;
  leaf.count = static_cast<std::uint32_t>(points.size());
  for (const Slot& point : points) {
    leaf.cover(point);
  }
  return leaf;
}

// Takes a free slot of `width` items, or adds one.
template <class Items>
std::uint32_t acquire(Items& items, std::vector<std::uint32_t>& free, std::size_t width) {
  if (free.empty()) {
    items.resize(items.size() + width);
    return static_cast<std::uint32_t>(items.size() - width);
  }
  const std::uint32_t index = free.back();
  free.pop_back();
  return index;
}

}  // namespace

void PointTree::assign(std::span<const Point> points) {
  lay_grid(points);
  const std::uint32_t cells = grid_.cells();
  // Growing later would copy everything in the middle of a tick.
  buckets_.reserve(cells + (points.size() / merged_size));
  nodes_.reserve(2 * buckets_.capacity());
  free_buckets_.reserve(buckets_.capacity());
  free_pairs_.reserve(buckets_.capacity());
  scratch_.reserve(points.size());
  nodes_.resize(std::size_t{2} * cells);
  buckets_.resize(cells);
  free_pairs_.clear();
  free_buckets_.clear();
  scratch_.clear();
  std::ranges::fill(seats_, Seat{});

  std::vector<std::uint32_t> counts(cells);
  deal(points, counts);
  build_cells(counts);
  for (std::uint32_t node = cells - 1; node >= root; --node) {
    refit(node);
  }
}

// Puts each point straight into its cell's bucket, or if that is full, on the scratch list.
void PointTree::deal(std::span<const Point> points, std::span<std::uint32_t> counts) {
  // A point waits here while the slot that it was given is fetched.
  struct Waiting {
    Slot* slot = nullptr;
    const Point* point = nullptr;

    void settle() const {
      if (slot != nullptr) {
        *slot = Slot::of(point->position, point->entity);
      }
    }
  };
  std::array<Waiting, 32> queue;
  std::size_t dealt = 0;
  for (const Point& point : points) {
    if (!finite(point.position)) {
      continue;
    }
    const std::uint32_t cell = grid_.cell_of(point.position);
    const std::uint32_t slot = counts[cell]++;
    if (point.entity.index() >= seats_.size()) {
      seats_.resize(std::max(points.size(), point.entity.index() + std::size_t{1}));
    }
    if (slot >= bucket_capacity) {
      scratch_.push_back(Slot::of(point.position, point.entity));
      continue;
    }
    seats_[point.entity.index()] = {grid_.cells() + cell, slot};
    Waiting& turn = queue[dealt++ % queue.size()];
    turn.settle();
    turn = {&buckets_[cell][slot], &point};
    prefetch(&turn.slot->position);
    prefetch(&turn.slot->id.back());
  }
  std::ranges::for_each(queue, &Waiting::settle);
  size_ = dealt + scratch_.size();
}

void PointTree::build_cells(std::span<const std::uint32_t> counts) {
  const std::uint32_t cells = grid_.cells();
  // By cell: the end of its points so far in `crowds`, if they do not fit in its bucket.
  std::vector<std::uint32_t> ends(cells);
  std::uint32_t crowded = 0;
  for (std::uint32_t cell = 0; cell < cells; ++cell) {
    if (counts[cell] > bucket_capacity) {
      ends[cell] = crowded + bucket_capacity;
      crowded += counts[cell];
    }
  }
  Table<Slot> crowds(crowded);
  for (const Slot& point : scratch_) {
    crowds[ends[grid_.cell_of(point.position)]++] = point;
  }

  for (std::uint32_t cell = 0; cell < cells; ++cell) {
    if (constexpr std::uint32_t ahead = 4; cell + ahead < cells && counts[cell + ahead] != 0) {
      prefetch_cell(cell + ahead);
    }
    if (counts[cell] <= bucket_capacity) {
      nodes_[cells + cell] = leaf_of(std::span(buckets_[cell]).first(counts[cell]), cell);
      continue;
    }
    const std::span own = std::span(crowds).first(ends[cell]).last(counts[cell]);
    std::ranges::copy(buckets_[cell], own.begin());
    free_buckets_.push_back(cell);
    build(cells + cell, own);
  }
}

// Bounds from a sample are good enough, as the outer cells take whatever lies beyond them.
void PointTree::lay_grid(std::span<const Point> points) {
  constexpr std::size_t samples = 4096;
  Box box;
  for (std::size_t index = 0; index < points.size(); index += 1 + (points.size() / samples)) {
    if (const Vec3& position = points[index].position; finite(position)) {
      box.cover({position, position});
    }
  }
  grid_.lay_over(box.low, box.high,
                 static_cast<unsigned>(std::bit_width(points.size() / most_laid_per_cell)));
}

// Lays a new grid once the cells are far too few or too many.
void PointTree::fit_grid() {
  const std::size_t cells = grid_.cells();
  if (size_ <= cells * most_per_cell && (cells == 1 || size_ >= cells * least_per_cell)) {
    return;
  }
  scratch_.clear();
  dismantle(root);
  std::vector<Point> points(scratch_.size());
  std::ranges::transform(scratch_, points.begin(),
                         [](const Slot& point) { return Point{point.position, point.entity()}; });
  assign(points);
}

// For a node above the cells.
void PointTree::refit(std::uint32_t node) {
  Node fresh;
  fresh.children = 2 * node;
  for (const std::uint32_t child : {fresh.children, fresh.children + 1}) {
    fresh.cover(nodes_[child].box, nodes_[child].least);
  }
  nodes_[node] = fresh;
}

void PointTree::rebuild(std::uint32_t node, const Slot* extra) {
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
    // In this order, a cell that is merged gets its own bucket back.
    dismantle(old.children + 1);
    dismantle(old.children);
    free_pairs_.push_back(old.children);
    return;
  }
  const std::span points = std::span(buckets_[old.bucket]).first(old.count);
  scratch_.insert(scratch_.end(), points.begin(), points.end());
  free_buckets_.push_back(old.bucket);
}

void PointTree::build(std::uint32_t node, std::span<Slot> points) {
  Node fresh;
  if (points.size() <= built_size) {
    fresh = leaf_of(points, acquire(buckets_, free_buckets_, 1));
    std::ranges::copy(points, buckets_[fresh.bucket].begin());
    for (std::uint32_t slot = 0; slot < fresh.count; ++slot) {
      seats_[points[slot].entity().index()] = {node, slot};
    }
  } else {
    const auto [split, left] = divide(points);
    fresh.split = split;
    fresh.count = static_cast<std::uint32_t>(points.size());
    fresh.children = acquire(nodes_, free_pairs_, 2);
    for (const std::uint32_t child : {fresh.children, fresh.children + 1}) {
      nodes_[child].parent = node;
      build(child, child == fresh.children ? points.first(left) : points.subspan(left));
      fresh.cover(nodes_[child].box, nodes_[child].least);
    }
  }
  fresh.parent = nodes_[node].parent;
  nodes_[node] = fresh;
}

}  // namespace orrery::detail
