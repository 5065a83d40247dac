// A k-d tree of entities' positions that is changed in place.
//
// Points sit in buckets at the leaves. The upper levels follow a uniform grid, with about one
// bucket's worth of points to a cell, so most operations go straight to their leaf. Below a crowded
// cell, a node splits its points by (coordinate, id), so even coincident points divide evenly, and
// a subtree that becomes lopsided or nearly empty is rebuilt, which keeps the depth logarithmic.
// Splits only steer insertions: searches go by each node's box and least id, which always cover
// what is below it. Results never depend on the tree's shape.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/detail/pages.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/nearby.hpp>

#include "spatial/cell_grid.hpp"
#include "spatial/point_tree_nodes.hpp"

namespace orrery::detail {

/// Any number of threads may search it while none changes it.
class PointTree {
 public:
  using Point = IndexedPoint;

  struct Update {
    Point point;
    /// Whether to put the point, or to erase the entity that has its index.
    bool present;
  };
  /// No entity has its index.
  static constexpr Update no_update{{{}, tree::highest_id}, false};

  using Points = std::pmr::vector<Point>;

  PointTree() { assign({}); }

  /// Replaces the contents. Points that are not finite are left out, here and in `put`.
  void assign(std::span<const Point> points);
  /// Inserts or moves the entity. It displaces any other entity with the same index.
  void put(Entity entity, const Vec3& position);
  /// Does nothing if the entity is not in the tree.
  void erase(Entity entity);
  /// The same as one after the other, but their cache misses overlap.
  void apply(std::span<const Update> updates);
  /// The same on all the pool's threads, if no two have one index.
  void apply(std::span<const Update> updates, JobPool& pool);

  // Nearby says what these find.
  [[nodiscard]] Entity nearest(const Vec3& point) const;
  [[nodiscard]] Points nearest(const Vec3& point, std::size_t count,
                               std::pmr::memory_resource* memory) const;
  [[nodiscard]] Points within(const Vec3& centre, float radius,
                              std::pmr::memory_resource* memory) const;
  [[nodiscard]] Points in_box(const Vec3& low, const Vec3& high,
                              std::pmr::memory_resource* memory) const;
  [[nodiscard]] Points along(const Vec3& from, const Vec3& to, float radius,
                             std::pmr::memory_resource* memory) const;

  /// Starts to fetch what a search from here will read first.
  void expect_search(const Vec3& point) const { prefetch_cell(grid_.cell_of(point)); }

  /// The entity must be alive.
  [[nodiscard]] bool has(Entity entity) const { return seat_of(entity).taken(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t depth() const { return depth_below(root); }

 private:
  template <class T>
  using Table = std::vector<T, HugePageAllocator<T>>;

  static constexpr std::uint32_t root = 1;

  void lay_grid(std::span<const Point> points);
  void deal(std::span<const Point> points, std::span<std::uint32_t> counts);
  void build_cells(std::span<const std::uint32_t> counts);
  void fit_grid();
  void refit(std::uint32_t node);
  void prefetch_cell(std::uint32_t cell) const;
  void prefetch_for(std::span<const Update> updates) const;
  [[nodiscard]] tree::Seat seat_of(Entity entity) const;
  /// Returns false if the entity is not in the tree, or would leave its leaf's box.
  bool move_in_place(Entity entity, const Vec3& position);
  // These two leave the size, and the number of seats, to their caller.
  void insert(const tree::Slot& point);
  void unseat(tree::Seat seat);
  // Whether those would change nothing but the nodes and buckets that a cell has.
  [[nodiscard]] bool is_local_insert(const tree::Slot& point) const;
  [[nodiscard]] bool is_local_unseat(tree::Seat seat) const;
  [[nodiscard]] static bool is_lopsided(const tree::Node& node, const tree::Node& child);
  [[nodiscard]] std::uint32_t cell_node_above(std::uint32_t leaf) const;
  void route(std::span<const Update> updates, std::size_t first, std::size_t shards);
  void unseat_all(std::span<const Update> updates, JobPool& pool, std::size_t shards);
  void insert_all(std::span<const Update> updates, JobPool& pool, std::size_t shards);
  void rebuild(std::uint32_t node, const tree::Slot* extra);
  void dismantle(std::uint32_t node);
  void build(std::uint32_t node, std::span<tree::Slot> points);
  template <class Best>
  void search(std::uint32_t node, const Vec3& point, Best& best) const;
  template <class Best>
  void search(const Vec3& point, Best& best) const;
  template <class Region>
  void collect(std::uint32_t node, const Region& region, Points& found) const;
  [[nodiscard]] std::size_t depth_below(std::uint32_t node) const;

  CellGrid grid_;
  std::size_t size_ = 0;
  /// Siblings are adjacent. Down to the cells, node n has the children 2n and 2n + 1.
  Table<tree::Node> nodes_;
  /// A cell that has never been split has the bucket of its own number.
  Table<tree::Bucket> buckets_;
  std::vector<std::uint32_t> free_pairs_;
  std::vector<std::uint32_t> free_buckets_;
  /// By entity index.
  FlatTable<tree::Seat> seats_;
  Table<tree::Slot> scratch_;
  // By update: the shard of cells that it leaves, the one that it enters, and whether it must wait.
  std::vector<std::uint8_t> leaving_;
  std::vector<std::uint8_t> entering_;
  std::vector<std::uint8_t> left_over_;
};

}  // namespace orrery::detail
