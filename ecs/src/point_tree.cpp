// Building and changing the tree.
#include "point_tree.hpp"

#include <bit>

#include <orrery/ecs/detail/prefetch.hpp>

namespace orrery::detail {
namespace {

using namespace tree;

// Building leaves room to insert, and merging waits for far fewer, so neither undoes the other.
constexpr std::uint32_t built_size = 28;
constexpr std::uint32_t merged_size = 12;

// On average. A new grid has between half of the first and all of it, well inside the other two.
constexpr std::size_t most_laid_per_cell = 20;
constexpr std::size_t most_per_cell = 30;
constexpr std::size_t least_per_cell = 3;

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

Seat PointTree::seat_of(Entity entity) const {
  return entity.index() < seats_.size() ? seats_[entity.index()] : Seat{};
}

void PointTree::put(Entity entity, const Vec3& position) {
  if (const Seat old = seat_of(entity); old.taken()) {
    const Node& leaf = nodes_[old.leaf()];
    Slot& slot = buckets_[leaf.bucket][old.slot()];
    if (slot.entity() == entity && leaf.box.closest_to(position) == position) {
      slot.position = position;
      return;
    }
    unseat(old);
  }
  if (finite(position)) {
    insert(Slot::of(position, entity));
  }
  fit_grid();
}

void PointTree::erase(Entity entity) {
  const Seat old = seat_of(entity);
  if (old.taken() && buckets_[nodes_[old.leaf()].bucket][old.slot()].entity() == entity) {
    unseat(old);
    fit_grid();
  }
}

void PointTree::apply(std::span<const Update> updates) {
  while (!updates.empty()) {
    const std::span batch = updates.first(std::min<std::size_t>(updates.size(), 64));
    updates = updates.subspan(batch.size());
    prefetch_for(batch);
    for (const auto& [point, present] : batch) {
      if (present) {
        put(point.entity, point.position);
      } else {
        erase(point.entity);
      }
    }
  }
}

// Each loop reads what the one before it fetched.
void PointTree::prefetch_for(std::span<const Update> updates) const {
  const auto home_of = [this](const Update& update) -> const Node& {
    return nodes_[grid_.cells() + grid_.cell_of(update.point.position)];
  };
  const auto prefetch_slot = [this](const Node& node, std::uint32_t slot) {
    if (node.children == none && slot < bucket_capacity) {
      prefetch(&buckets_[node.bucket][slot].position);
      prefetch(&buckets_[node.bucket][slot].id.back());
    }
  };
  for (const Update& update : updates) {
    if (update.point.entity.index() < seats_.size()) {
      prefetch(&seats_[update.point.entity.index()]);
    }
    if (update.present) {
      prefetch(&home_of(update));
    }
  }
  for (const Update& update : updates) {
    if (const Seat old = seat_of(update.point.entity); old.taken()) {
      prefetch(&nodes_[old.leaf()]);
    }
    if (update.present) {
      const Node& home = home_of(update);
      prefetch_slot(home, home.count);
    }
  }
  for (const Update& update : updates) {
    if (const Seat old = seat_of(update.point.entity); old.taken()) {
      const Node& leaf = nodes_[old.leaf()];
      prefetch_slot(leaf, old.slot());
      prefetch_slot(leaf, leaf.count - 1);
    }
  }
}

// It guesses the bucket and how full it is, so as not to wait for the node.
void PointTree::prefetch_cell(std::uint32_t cell) const {
  prefetch(&nodes_[grid_.cells() + cell]);
  const std::span bytes = std::as_bytes(std::span(buckets_[cell]).first<most_laid_per_cell>());
  for (std::size_t offset = 0; offset < bytes.size(); offset += line_bytes) {
    prefetch(&bytes[offset]);
  }
}

void PointTree::insert(const Slot& point) {
  ++size_;
  seats_.resize(std::max(seats_.size(), point.entity().index() + std::size_t{1}));
  std::uint32_t index = grid_.cells() + grid_.cell_of(point.position);
  // A node covers all that its children do.
  if (!nodes_[index].covers(point)) {
    for (std::uint32_t above = index / 2; above >= root && !nodes_[above].covers(point);
         above /= 2) {
      nodes_[above].cover(point);
    }
  }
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
  Node& leaf = nodes_[index];
  if (leaf.count == bucket_capacity) {
    rebuild(index, &point);
    return;
  }
  buckets_[leaf.bucket][leaf.count] = point;
  seats_[point.entity().index()] = {index, leaf.count++};
  leaf.cover(point);
}

void PointTree::unseat(Seat seat) {
  --size_;
  std::uint32_t index = seat.leaf();
  Node& leaf = nodes_[index];
  Bucket& bucket = buckets_[leaf.bucket];
  const Entity leaving = bucket[seat.slot()].entity();
  const Slot last = bucket[--leaf.count];
  bucket[seat.slot()] = last;
  seats_[last.entity().index()] = seat;
  seats_[leaving.index()] = {};

  std::uint32_t highest_sparse = leaf.count == 0 ? index : none;
  while (index >= 2 * grid_.cells()) {
    index = nodes_[index].parent;
    if (--nodes_[index].count <= merged_size) {
      highest_sparse = index;
    }
  }
  if (highest_sparse != none) {
    rebuild(highest_sparse, nullptr);
  }
  // Or searches would go on visiting a region that everything has left.
  if (nodes_[index].empty()) {
    for (index /= 2; index >= root; index /= 2) {
      refit(index);
    }
  }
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

std::size_t PointTree::depth_below(std::uint32_t node) const {
  const std::uint32_t children = nodes_[node].children;
  return children == none ? 0 : 1 + std::max(depth_below(children), depth_below(children + 1));
}

}  // namespace orrery::detail
