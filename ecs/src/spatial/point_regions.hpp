// The regions that Nearby searches. Each `holds` points, and `touches` any box that has one of
// them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "spatial/point_tree_nodes.hpp"

namespace orrery::detail::tree {

struct Sphere {
  Vec3 centre;
  float radius_squared;

  [[nodiscard]] bool holds(const Vec3& v) const {
    return length_squared(v - centre) <= radius_squared;
  }
  [[nodiscard]] bool touches(const Box& box) const { return holds(box.closest_to(centre)); }
};

struct Cuboid {
  Box bounds;

  [[nodiscard]] bool holds(const Vec3& v) const { return touches({v, v}); }
  [[nodiscard]] bool touches(const Box& box) const {
    return std::ranges::all_of(axes, [&](auto axis) {
      return box.low.*axis <= bounds.high.*axis && box.high.*axis >= bounds.low.*axis;
    });
  }
};

/// In doubles, in which no product of two floats overflows.
class Capsule {
 public:
  Capsule(const Vec3& from, const Vec3& to, float radius) : radius_(radius) {
    for (std::size_t index = 0; index < axes.size(); ++index) {
      from_[index] = from.*axes[index];
      span_[index] = to.*axes[index] - from_[index];
      length_squared_ += span_[index] * span_[index];
    }
  }

  /// How far along the segment its nearest point is, from 0 to 1.
  [[nodiscard]] double progress(const Vec3& v) const {
    double along = 0;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      along += (v.*axes[index] - from_[index]) * span_[index];
    }
    return length_squared_ > 0 ? std::clamp(along / length_squared_, 0., 1.) : 0;
  }

  [[nodiscard]] bool holds(const Vec3& v) const {
    const double t = progress(v);
    double distance_squared = 0;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      const double offset = v.*axes[index] - from_[index] - (t * span_[index]);
      distance_squared += offset * offset;
    }
    return distance_squared <= radius_ * radius_;
  }

  /// Whether the segment enters the box, grown by the radius and by more than any rounding error.
  [[nodiscard]] bool touches(const Box& box) const {
    double enter = 0;
    double leave = 1;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      const double margin = radius_ + (1e-9 * (radius_ + std::abs(span_[index])));
      const double low = box.low.*axes[index] - from_[index] - margin;
      const double high = box.high.*axes[index] - from_[index] + margin;
      if (span_[index] != 0) {
        enter = std::max(enter, std::min(low / span_[index], high / span_[index]));
        leave = std::min(leave, std::max(low / span_[index], high / span_[index]));
      } else if (low > 0 || high < 0) {
        return false;
      }
    }
    return enter <= leave;
  }

 private:
  std::array<double, 3> from_{};
  std::array<double, 3> span_{};
  double length_squared_ = 0;
  double radius_;
};

inline bool is_radius(float radius) { return std::isfinite(radius) && radius >= 0; }

}  // namespace orrery::detail::tree
