// What the benchmarks ask of a physics engine: ours, Jolt or Bullet.
#pragma once

#include <memory>

#include <orrery/ecs/ray.hpp>

#include "layout.hpp"

namespace orrery::bench {

inline constexpr int steps_per_second = 60;
inline constexpr float step_seconds = 1.F / steps_per_second;
/// How far a ray or a sweep goes, and the distance that is given for a miss.
inline constexpr float cast_reach = 100;
/// The upright capsule that is swept, and that walks.
inline constexpr physics::Collider person{
    .shape = physics::ShapeKind::capsule, .radius = 0.3F, .height = 1.8F};

/// Each character tries to walk round a circle of its own, at 3 m/s.
constexpr Vec3 walking_velocity(std::size_t character, int step) {
  const SinCos heading =
      sin_cos((2.4F * static_cast<float>(character)) + (step_seconds * static_cast<float>(step)));
  return Vec3{heading.cos, 0, heading.sin} * 3;
}

class Engine {
 public:
  virtual ~Engine() = default;

  virtual void step() = 0;
  /// In the order of the layout's bodies.
  [[nodiscard]] virtual std::vector<Pose> poses() const = 0;
  // Each gives the distance to the first hit, on one thread. Directions have length 1.
  virtual void cast_rays(std::span<const Ray> rays, std::span<float> distances) = 0;
  virtual void sweep_capsules(std::span<const Ray> paths, std::span<float> distances) = 0;
};

std::unique_ptr<Engine> make_orrery(const Layout& layout, unsigned threads);

// A peer that is not installed gives null.
#ifdef ORRERY_HAS_JOLT
std::unique_ptr<Engine> make_jolt(const Layout& layout, unsigned threads);
#else
inline std::unique_ptr<Engine> make_jolt(const Layout& /*layout*/, unsigned /*threads*/) {
  return nullptr;
}
#endif

#ifdef ORRERY_HAS_BULLET
/// It has one thread, and takes only bodies that are fixed or awake.
std::unique_ptr<Engine> make_bullet(const Layout& layout);
#else
inline std::unique_ptr<Engine> make_bullet(const Layout& /*layout*/) { return nullptr; }
#endif

}  // namespace orrery::bench
