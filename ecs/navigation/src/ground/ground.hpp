// What agents need of a ground, whatever its kind. Every answer follows from the world alone, and
// any number of threads may ask at once.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/prefetch.hpp>
#include <orrery/navigation/navigator.hpp>

#include "ground/flow_field.hpp"
#include "ground/frontier.hpp"

namespace orrery::navigation::detail {

using Path = std::vector<PathPoint>;

/// The nearest walls of an agent. Any more are left to `slide`.
class Walls {
 public:
  struct Wall {
    /// Of length 1.
    Vec2 towards;
    /// How far the agent can go that way.
    float gap;
  };
  static constexpr std::size_t capacity = 6;

  void add(const Wall& wall) {
    if (count_ < capacity) {
      walls_[count_++] = wall;
    }
  }
  [[nodiscard]] std::span<const Wall> list() const { return {walls_.data(), count_}; }

 private:
  std::array<Wall, capacity> walls_;
  std::size_t count_ = 0;
};

/// The memory of one search at a time.
struct SearchMemory {
  /// How a mesh's node is seen from the last corner on the way to it.
  struct Cone {
    Vec2 apex;
    Vec2 right;
    Vec2 left;
  };

  Frontier frontier;
  /// By slot.
  std::vector<Cone> cones;
  /// The cells or passages of the way that was found.
  std::vector<std::uint32_t> steps;
  std::vector<Vec2> points;
  Path path;
};

class Ground {
 public:
  Ground() = default;
  Ground(const Ground&) = delete;
  Ground& operator=(const Ground&) = delete;
  virtual ~Ground() = default;

  /// The nearest walkable place, in `region` unless that is `none`.
  [[nodiscard]] virtual std::optional<Place> nearest(const Vec3& point, float radius,
                                                     std::uint32_t region) const = 0;
  /// Whether something at the point is at that place, which is its nearest, and not in a wall.
  [[nodiscard]] virtual bool is_at(const Place& place, const Vec3& point) const = 0;
  /// Whether the other calls can take the place, which may have been edited.
  [[nodiscard]] virtual bool has(const Place& place) const = 0;
  /// A region is ground that hangs together.
  [[nodiscard]] virtual std::uint32_t region_of(const Place& place) const = 0;
  [[nodiscard]] virtual bool leads(std::uint32_t from_region, std::uint32_t to_region) const {
    return from_region == to_region;
  }

  /// Where a step ends that slides along the walls that it meets. It takes any place that is in
  /// range.
  [[nodiscard]] virtual Place slide(const Place& from, Vec2 step, float radius) const = 0;
  [[nodiscard]] virtual bool is_clear(const Place& from, const Vec3& to, float radius) const = 0;
  /// Whether the straight way is clear, and no other costs less.
  [[nodiscard]] virtual bool is_direct(const Place& from, const Vec3& to, float radius) const {
    return is_clear(from, to, radius);
  }
  virtual void find_walls(const Place& place, float radius, float reach, Walls& walls) const = 0;

  /// Puts the start, the corners and the end in `memory.path`, or nothing if there is no way. Gives
  /// the number of nodes that it visited.
  virtual std::size_t search(const Place& from, const Place& to, float radius,
                             SearchMemory& memory) const = 0;

  /// What building a field costs, in nodes, if it is to serve agents within `reach` of its goal.
  [[nodiscard]] virtual std::size_t field_size(const Place& goal, float reach) const = 0;
  /// Begins to build the field for its goal, and gives the nodes that this took. What the field had
  /// serves until it is replaced.
  virtual std::size_t start_field(FlowField& field, float reach, SearchMemory& memory) const = 0;
  /// Goes on with it for about `budget` nodes, and gives how many.
  virtual std::size_t grow_field(FlowField& /*field*/, std::size_t /*budget*/,
                                 const Congestion& /*congestion*/) const {
    return 0;
  }
  /// Whether agents steer by a field's headings. If not, they take paths from it.
  [[nodiscard]] virtual bool has_headings() const { return false; }
  /// Of length 1, or zero where the field has none.
  [[nodiscard]] virtual Vec2 heading(const FlowField& /*field*/, const Place& /*place*/) const {
    return {};
  }
  /// The furthest point within `stride` along a field's headings that can be seen from the place.
  [[nodiscard]] virtual Vec3 look_along(const FlowField& /*field*/, const Place& place,
                                        float /*stride*/, float /*radius*/) const {
    return place.point;
  }
  virtual void prefetch_heading(const FlowField& /*field*/, const Place& /*place*/) const {}
  /// As `search`, but along a field. `to` is in the node of its goal.
  virtual std::size_t trace(const FlowField& field, const Place& from, const Place& to,
                            SearchMemory& memory) const = 0;

  /// Where an agent that is sent to a point goes, or nothing if there is no way. For a point in a
  /// wall, that is the nearest place that it can reach.
  [[nodiscard]] std::optional<Place> goal_for(const Place& from, const Vec3& point,
                                              float radius) const {
    const std::optional<Place> goal = nearest(point, radius, none);
    const std::uint32_t region = region_of(from);
    if (!goal || leads(region, region_of(*goal))) {
      return goal;
    }
    return is_at(*goal, point) ? std::nullopt : nearest(point, radius, region);
  }

  /// Starts to fetch what `slide` reads first for a place in this node, which may be any number.
  void prefetch(std::uint32_t node) const {
    if (node < hot_bytes.size()) {
      core::prefetch(&hot_bytes[node]);
    }
  }

  /// It tells this ground from the world's others.
  std::uint32_t id = 0;
  /// Agents that are further apart in height are on different floors. A flat ground has no floors,
  /// and leaves each agent at its own height.
  float storey = infinity;
  /// How far a heading holds. A longer stride may miss a turn.
  float heading_reach = infinity;

 protected:
  /// One for each node, or none.
  std::span<const std::uint8_t> hot_bytes;
};

}  // namespace orrery::navigation::detail
