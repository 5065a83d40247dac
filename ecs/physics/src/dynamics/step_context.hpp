// What the phases of one step share. Nothing in it outlasts the step but its memory.
#pragma once

#include <orrery/ecs/detail/prefetch.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/physics/rigid_body.hpp>
#include <orrery/physics/settings.hpp>

#include "dynamics/job_team.hpp"
#include "dynamics/physics_state.hpp"
#include "dynamics/spatial_order.hpp"
#include "space/space.hpp"

namespace orrery::physics::detail {

/// A body that is awake, as the step finds it.
struct alignas(64) Mover {
  /// How far it will move in the step if nothing stops it, and how far turning moves its surface.
  Vec3 motion{};
  float turning = 0;
  /// Around all the places where it may be in the step.
  Aabb reach{};
  bool dynamic = false;
  std::uint32_t slot = no_slot;
  BodyState* state = nullptr;
  /// Zero along a locked axis, and for what is not dynamic.
  Vec3 inverse_mass{};
  Mat3 inverse_inertia = diagonal({});
  /// Of mass.
  Vec3 centre{};
  Pose pose{};
  core::Location where{};
};

/// What each sub-step does to a mover's velocities, whatever it touches.
struct Drive {
  Vec3 acceleration{};
  Vec3 angular_acceleration{};
  /// The share of each speed that is left.
  float linear_drag = 1;
  float angular_drag = 1;
  /// The velocities before the constraints acted in the latest sub-step.
  Float4 free_velocity{};
  Float4 free_angular_velocity{};
};

/// What the solver changes of a mover, in one cache line. The last lane of each is unused.
struct alignas(64) SolverBody {
  Float4 velocity{};
  Float4 angular_velocity{};
  // Since the step began. The turn is an axis times an angle.
  Float4 moved{};
  Float4 turned{};
};

/// Starts to fetch these into the processor's cache.
template <class T>
void fetch(std::span<T> values) {
  const std::span<const std::byte> bytes = std::as_bytes(values);
  for (std::size_t offset = 0; offset < bytes.size(); offset += 64) {
    core::prefetch(&bytes[offset]);
  }
}
template <class T>
void fetch(const T* value) {
  fetch(std::span(value, 1));
  core::prefetch(reinterpret_cast<const std::byte*>(value + 1) - 1);
}

/// Rounds what is next to nothing to zero. A value that dies away would otherwise end among the
/// denormal numbers, which some processors are very slow with.
template <class Real>
Real flushed(Real value) {
  return (value + 1e-12F) - 1e-12F;
}

inline Vec3 vec3_of(Float4 lanes) { return {lanes[0], lanes[1], lanes[2]}; }
inline Float4 float4_of(const Vec3& v) { return Float4{v.x, v.y, v.z, 0}; }

/// A manifold that the solver must keep to.
struct ContactLink {
  Manifold* manifold = nullptr;
  // Movers. `b` is known only when no more will wake.
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t slot_b = 0;
  std::uint16_t points = 0;
  bool b_is_dynamic = false;
  float friction = 0;
  float restitution = 0;
};

/// How a constraint springs back from an error in a sub-step, as a spring and a damper would.
struct Softness {
  /// In radians for each sub-step. A constraint is solved twice in one, and above the root of 2 a
  /// heavy body on a light one would shake by itself. Much lower, a tall tower would buckle.
  static constexpr float frequency = 1.32F;
  static constexpr float damping_ratio = 2;

  explicit Softness(float substep)
      : rate(firmness * frequency / (((2 * damping_ratio) + frequency) * substep)) {}

  /// The share of its impulse that the constraint gives up.
  static constexpr float leak = 1 / (1 + (frequency * ((2 * damping_ratio) + frequency)));
  /// The share of the present speed that is taken away.
  static constexpr float firmness = 1 - leak;
  /// The speed asked for, for each metre of error.
  float rate;
};

enum class Pass : std::uint8_t {
  /// Applies the impulses that the step before ended with.
  warm_start,
  /// Corrects velocities, and pushes against errors in position.
  push,
  /// Takes away the speed that the pushing gave, once the bodies have moved.
  relax,
  bounce,
};

struct StepContext {
  /// So many movers make one job. It does not depend on the threads.
  static constexpr std::size_t job_size = 64;

  /// Calls `job(index, lane)` for each index in the range.
  template <class Job>
  void in_parallel(std::size_t begin, std::size_t end, std::size_t piece, const Job& job) const {
    pool->parallel_for((end - begin + piece - 1) / piece, [&](std::size_t number, unsigned lane) {
      const std::size_t first = begin + (number * piece);
      for (std::size_t index = first; index < std::min(first + piece, end); ++index) {
        job(index, lane);
      }
    });
  }

  [[nodiscard]] bool may_collide(const Proxy& a, const Proxy& b) const {
    return space->may_touch(a, b) &&
           (joined_pairs.empty() ||
            !std::ranges::binary_search(
                joined_pairs, std::pair<Entity, Entity>(std::minmax(a.entity, b.entity))));
  }

  /// For the sub-steps.
  JobTeam team{};
  World* world = nullptr;
  JobPool* pool = nullptr;
  Space* space = nullptr;
  PhysicsState* state = nullptr;
  PhysicsSettings settings{};
  float dt = 0;
  unsigned substeps = 1;
  float substep = 0;

  /// The first of each stands for all that keeps still.
  Table<Mover> movers{};
  std::vector<Drive> drives{};
  Table<SolverBody> solver_bodies{};
  /// The rest of the movers, in the order of their entities, which is how components and proxies
  /// lie.
  std::vector<std::uint32_t> movers_by_entity{};
  SpatialOrder spatial_order{};
  /// By a proxy's slot.
  std::vector<std::uint32_t> mover_of{};
  /// The indices of entities that are awake, and are not movers yet.
  std::vector<std::uint32_t> woken{};
  /// Those that have come, gone or been changed from outside, and are not awake.
  IndexSet changed{};
  /// Sorted. Those that a joint keeps from colliding.
  std::vector<std::pair<Entity, Entity>> joined_pairs{};
  /// In the order of their movers.
  Table<ContactLink> contacts{};
};

}  // namespace orrery::physics::detail
