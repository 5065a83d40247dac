// Changing the tree in place, a point at a time.
#include "spatial/point_tree.hpp"

#include <orrery/ecs/detail/prefetch.hpp>

namespace orrery::detail {

using namespace tree;

Seat PointTree::seat_of(Entity entity) const {
  return entity.index() < seats_.size() ? seats_[entity.index()] : Seat{};
}

bool PointTree::move_in_place(Entity entity, const Vec3& position) {
  const Seat old = seat_of(entity);
  if (!old.taken()) {
    return false;
  }
  const Node& leaf = nodes_[old.leaf()];
  Slot& slot = buckets_[leaf.bucket][old.slot()];
  if (slot.entity() != entity || leaf.box.closest_to(position) != position) {
    return false;
  }
  slot.position = position;
  return true;
}

void PointTree::put(Entity entity, const Vec3& position) {
  if (move_in_place(entity, position)) {
    return;
  }
  if (const Seat old = seat_of(entity); old.taken()) {
    --size_;
    unseat(old);
  }
  if (finite(position)) {
    ++size_;
    seats_.resize(std::max(seats_.size(), entity.index() + std::size_t{1}));
    insert(Slot::of(position, entity));
  }
  fit_grid();
}

void PointTree::erase(Entity entity) {
  const Seat old = seat_of(entity);
  if (old.taken() && buckets_[nodes_[old.leaf()].bucket][old.slot()].entity() == entity) {
    --size_;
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
      } else if (const Seat old = seat_of(point.entity); old.taken()) {
        erase(buckets_[nodes_[old.leaf()].bucket][old.slot()].entity());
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

bool PointTree::is_lopsided(const Node& node, const Node& child) {
  return node.count > 4 * bucket_capacity && child.count > node.count - (node.count / 5);
}

void PointTree::insert(const Slot& point) {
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
    if (is_lopsided(node, nodes_[child])) {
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

std::size_t PointTree::depth_below(std::uint32_t node) const {
  const std::uint32_t children = nodes_[node].children;
  return children == none ? 0 : 1 + std::max(depth_below(children), depth_below(children + 1));
}

}  // namespace orrery::detail
