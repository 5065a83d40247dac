// The colliders that a character can reach in one step, found once and then swept against many
// times. Places are offsets from where the character starts.
#pragma once

#include <memory_resource>
#include <optional>

#include "collision/convex.hpp"
#include "space/space.hpp"

namespace orrery::physics::detail {

class Surroundings {
 public:
  /// A character keeps this far from all else, so that it can slide along without touching.
  static constexpr float skin = 0.01F;

  struct Obstacle {
    /// The share of the motion that is free.
    float share = 1;
    Vec3 point{};
    Vec3 normal{};
    const Proxy* proxy = nullptr;
  };

  /// `range` bounds the offsets that the character will be at.
  Surroundings(const Space& space, const Proxy& own, const Vec3& position, const Aabb& range);
  Surroundings(const Surroundings&) = delete;
  Surroundings& operator=(const Surroundings&) = delete;
  ~Surroundings() = default;

  /// The first obstacle on the way that `accept(obstacle)` takes.
  template <class Accept>
  std::optional<Obstacle> sweep(const Vec3& from, const Vec3& motion, const Accept& accept) {
    std::optional<Obstacle> first;
    const Aabb path = swept(shifted(box_, from), motion);
    for (Piece& piece : pieces_) {
      const float most = first ? first->share : 1;
      if (!touches(path, piece.box) ||
          piece.gap_at(from + (motion * most)) >= skin + piece.lead(motion)) {
        continue;
      }
      const std::optional<Obstacle> found = sweep_piece(piece, from, motion, most);
      if (found && (!first || found->share < most) && accept(*found)) {
        first = found;
      }
    }
    return first;
  }
  std::optional<Obstacle> sweep(const Vec3& from, const Vec3& motion) {
    return sweep(from, motion, [](const Obstacle& /*obstacle*/) { return true; });
  }

  /// The nearest place that is clear of what the character is in at this one.
  Vec3 freed(Vec3 place);
  /// The normal of the first surface that is at most `reach` straight below the point.
  [[nodiscard]] std::optional<Vec3> surface_below(const Vec3& point, float reach) const;
  /// Of the capsule's lowest point, above the character's position.
  [[nodiscard]] float foot_height() const { return box_.low.y + (2 * skin); }

 private:
  struct Piece {
    Convex shape;
    Aabb box;
    const Proxy* proxy;
    // Of the latest measurement. The character is no nearer than this plane says, wherever it is.
    Vec3 normal{};
    float offset = infinity;
    Vec3 point{};
    Vec3 measured_at = splat(infinity);

    [[nodiscard]] float gap_at(const Vec3& place) const { return dot(normal, place) - offset; }
    /// How much nearer the character is at the start of this motion than at its end.
    [[nodiscard]] float lead(const Vec3& motion) const {
      return std::max(dot(normal, motion), 0.F);
    }
  };

  void add(const Proxy& proxy, const Vec3& position, const Aabb& reach);
  void measure(Piece& piece, const Vec3& place) const;
  std::optional<Obstacle> sweep_piece(Piece& piece, const Vec3& from, const Vec3& motion,
                                      float most) const;

  Entity self_;
  Convex capsule_;
  /// Around the capsule, and twice its skin.
  Aabb box_;
  std::array<std::byte, 16384> memory_;
  std::pmr::monotonic_buffer_resource arena_{memory_.data(), memory_.size()};
  /// In the order of their entities, parts and triangles.
  std::pmr::vector<Piece> pieces_{&arena_};
};

}  // namespace orrery::physics::detail
