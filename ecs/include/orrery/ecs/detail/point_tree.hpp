// A k-d tree of entities' positions that is changed in place.
//
// Points sit in buckets at the leaves. A node splits its points by (coordinate, id), so even
// coincident points divide evenly. Splits only steer insertions: searches go by each node's box
// and least id, which always cover what is below it. A subtree that becomes lopsided or nearly
// empty is rebuilt, which keeps the depth logarithmic. Results never depend on the tree's shape.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::detail {

/// Any number of threads may search it while none changes it.
class PointTree {
 public:
  struct Point {
    Vec3 position;
    Entity entity;
  };

  using Points = std::pmr::vector<Point>;

  PointTree();
  PointTree(const PointTree&) = delete;
  PointTree& operator=(const PointTree&) = delete;
  ~PointTree();

  /// Replaces the contents. Points that are not finite are left out, here and in `put`.
  void assign(std::vector<Point> points);
  /// Inserts or moves the entity. It displaces any other entity with the same index.
  void put(Entity entity, const Vec3& position);
  /// Does nothing if the entity is not in the tree.
  void erase(Entity entity);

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

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t depth() const { return depth_below(0); }

 private:
  struct Node;
  struct Bucket;
  struct Seat;

  void insert(const Point& point);
  void unseat(Seat seat);
  void seat(std::uint32_t leaf, const Point& point);
  void rebuild(std::uint32_t node, const Point* extra);
  void dismantle(std::uint32_t node);
  void build(std::uint32_t node, std::span<Point> points);
  template <class Best>
  void search(std::uint32_t node, const Vec3& point, Best& best) const;
  template <class Region>
  void collect(std::uint32_t node, const Region& region, Points& found) const;
  [[nodiscard]] std::size_t depth_below(std::uint32_t node) const;

  /// The root is node 0, and siblings are adjacent.
  std::vector<Node> nodes_;
  std::vector<Bucket> buckets_;
  std::vector<std::uint32_t> free_pairs_;
  std::vector<std::uint32_t> free_buckets_;
  /// By entity index.
  std::vector<Seat> seats_;
  std::vector<Point> scratch_;
};

}  // namespace orrery::detail
