// Changing the tree on several threads. The cells are dealt into shards, and one thread has a shard
// at a time. The few changes that would reach beyond their cell are made afterwards, one by one.
#include <array>

#include <orrery/ecs/detail/prefetch.hpp>

#include "spatial/point_tree.hpp"

namespace orrery::detail {
namespace {

using namespace tree;

constexpr std::uint8_t no_shard = 255;
/// So many updates have their cache misses side by side.
constexpr std::size_t fetched_together = 64;

// Calls `change(index, only_local)` for each update that has a shard, and once more for each of
// which that returned false. Before a shard's next few it calls `fetch(indices)`.
template <class Fetch, class Change>
void change_by_shard(JobPool& pool, std::size_t shards, std::span<const std::uint8_t> routes,
                     std::span<std::uint8_t> left_over, const Fetch& fetch, const Change& change) {
  pool.parallel_for(shards, [&](std::size_t shard, unsigned /*lane*/) {
    std::array<std::uint32_t, fetched_together> own{};
    for (std::uint32_t next = 0; next < routes.size();) {
      std::size_t count = 0;
      for (; next < routes.size() && count < own.size(); ++next) {
        own[count] = next;
        count += routes[next] == shard ? 1U : 0U;
      }
      fetch(std::span(own).first(count));
      for (const std::uint32_t index : std::span(own).first(count)) {
        if (!change(index, true)) {
          left_over[index] = 1;
        }
      }
    }
  });
  for (auto next = left_over.begin();
       (next = std::find(next, left_over.end(), 1)) != left_over.end();) {
    *next = 0;
    change(static_cast<std::size_t>(next - left_over.begin()), false);
  }
}

}  // namespace

void PointTree::apply(std::span<const Update> updates, JobPool& pool) {
  const std::size_t shards = std::bit_ceil(std::min(2 * pool.threads(), 64U));
  if (updates.size() > leaving_.size()) {
    for (std::vector<std::uint8_t>* bytes : {&leaving_, &entering_, &left_over_}) {
      bytes->resize(2 * updates.size());
    }
  }
  pool.parallel_for(
      (updates.size() + fetched_together - 1) / fetched_together,
      [&](std::size_t job, unsigned /*lane*/) { route(updates, job * fetched_together, shards); });
  std::size_t seats = seats_.size();
  for (std::size_t index = 0; index < updates.size(); ++index) {
    const std::size_t enters = entering_[index] != no_shard ? 1 : 0;
    size_ = size_ + enters - (leaving_[index] != no_shard ? 1 : 0);
    seats = std::max(seats, enters * (updates[index].point.entity.index() + std::size_t{1}));
  }
  seats_.resize(seats);
  unseat_all(updates, pool, shards);
  insert_all(updates, pool, shards);
  fit_grid();
}

void PointTree::route(std::span<const Update> updates, std::size_t first, std::size_t shards) {
  updates = updates.subspan(first, std::min(fetched_together, updates.size() - first));
  prefetch_for(updates);
  const auto shard_of = [shards](std::uint32_t node) {
    return static_cast<std::uint8_t>(node & (shards - 1));
  };
  for (std::size_t index = first; const auto& [point, present] : updates) {
    const Seat old = seat_of(point.entity);
    const bool done = present && move_in_place(point.entity, point.position);
    leaving_[index] = !done && old.taken() ? shard_of(cell_node_above(old.leaf())) : no_shard;
    entering_[index++] = !done && present && finite(point.position)
                             ? shard_of(grid_.cells() + grid_.cell_of(point.position))
                             : no_shard;
  }
}

void PointTree::unseat_all(std::span<const Update> updates, JobPool& pool, std::size_t shards) {
  const auto seat_for = [&](std::size_t index) { return seat_of(updates[index].point.entity); };
  const auto fetch = [&](std::span<const std::uint32_t> indices) {
    for (const std::uint32_t index : indices) {
      prefetch(&nodes_[seat_for(index).leaf()]);
    }
    for (const std::uint32_t index : indices) {
      const Node& leaf = nodes_[seat_for(index).leaf()];
      prefetch(&buckets_[leaf.bucket][seat_for(index).slot()]);
      prefetch(&seats_[buckets_[leaf.bucket][leaf.count - 1].entity().index()]);
    }
  };
  change_by_shard(pool, shards, std::span(leaving_).first(updates.size()),
                  std::span(left_over_).first(updates.size()), fetch,
                  [&](std::size_t index, bool only_local) {
                    const bool allowed = !only_local || is_local_unseat(seat_for(index));
                    if (allowed) {
                      unseat(seat_for(index));
                    }
                    return allowed;
                  });
}

void PointTree::insert_all(std::span<const Update> updates, JobPool& pool, std::size_t shards) {
  const auto fetch = [&](std::span<const std::uint32_t> indices) {
    for (const std::uint32_t index : indices) {
      prefetch(&nodes_[grid_.cells() + grid_.cell_of(updates[index].point.position)]);
    }
  };
  change_by_shard(
      pool, shards, std::span(entering_).first(updates.size()),
      std::span(left_over_).first(updates.size()), fetch, [&](std::size_t index, bool only_local) {
        const Slot point = Slot::of(updates[index].point.position, updates[index].point.entity);
        const bool allowed = !only_local || is_local_insert(point);
        if (allowed) {
          insert(point);
        }
        return allowed;
      });
}

std::uint32_t PointTree::cell_node_above(std::uint32_t leaf) const {
  while (leaf >= 2 * grid_.cells()) {
    leaf = nodes_[leaf].parent;
  }
  return leaf;
}

bool PointTree::is_local_insert(const Slot& point) const {
  std::uint32_t index = grid_.cells() + grid_.cell_of(point.position);
  if (!nodes_[index].covers(point) && index != root && !nodes_[index / 2].covers(point)) {
    return false;
  }
  while (nodes_[index].children != none) {
    const Node& node = nodes_[index];
    index = node.children + (node.split.is_left(point) ? 0 : 1);
    if (is_lopsided(node, nodes_[index])) {
      return false;
    }
  }
  return nodes_[index].count < bucket_capacity;
}

// Counts only grow on the way up, so the parent is the first that could become sparse.
bool PointTree::is_local_unseat(Seat seat) const {
  const Node& leaf = nodes_[seat.leaf()];
  return leaf.count > 1 &&
         (seat.leaf() < 2 * grid_.cells() || nodes_[leaf.parent].count > merged_size + 1);
}

}  // namespace orrery::detail
