// Where two shapes touch, or nearly do: up to four points that share a normal.
#pragma once

#include <array>
#include <span>

#include "geometry/linear.hpp"

namespace orrery::physics::detail {

/// Surfaces that are nearer than this touch, and an overlap that is shallower does no harm.
inline constexpr float slop = 0.005F;
/// Bodies have contacts from this far apart, and further if they are moving.
inline constexpr float contact_margin = 0.02F;

struct PatchPoint {
  // On the cores, because a ball's centre stays where it is as the ball rolls.
  Vec3 on_a{};
  Vec3 on_b{};
  float radius_a = 0;
  float radius_b = 0;
  /// Between the surfaces, along the normal.
  float gap = 0;
};

struct Patch {
  static constexpr std::size_t max_points = 4;

  /// From b towards a.
  Vec3 normal{};
  /// The shapes are at least this far apart, or if it is negative, this deep in each other.
  float gap = infinity;
  std::size_t count = 0;
  std::array<PatchPoint, max_points> slots{};

  [[nodiscard]] std::span<PatchPoint> points() { return std::span(slots).first(count); }
  [[nodiscard]] std::span<const PatchPoint> points() const { return std::span(slots).first(count); }

  /// Takes the deepest of these, and those that give it the widest footing.
  void choose_from(std::span<const PatchPoint> candidates);
  /// Takes in the points of one whose normal is nearly the same.
  void merge(const Patch& other);
  void swap_sides();
};

}  // namespace orrery::physics::detail
