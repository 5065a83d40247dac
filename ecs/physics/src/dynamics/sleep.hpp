// Bodies that touch or are joined form an island, which falls asleep and wakes as a whole.
#pragma once

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

/// Wakes the entity's island, if it sleeps. If it is awake, it starts its wait for sleep anew.
void wake(StepContext& step, std::uint32_t index);
/// Of all that can wake a body that is not awake. `body` is null for a static one.
std::uint64_t resting_fingerprint(const Proxy& proxy, const RigidBody* body);
/// Notes how a body is left, as an island of its own.
void lay_to_rest(BodyState& state, const Proxy& proxy, const RigidBody* body);

class IslandBuilder {
 public:
  static constexpr float seconds_to_sleep = 0.5F;
  /// In metres a second, at any point of a body.
  static constexpr float calm_speed = 0.05F;

  /// False if no mover is ready to sleep, and the rest can be skipped.
  bool begin(const StepContext& step);
  /// Does nothing unless both movers are dynamic.
  void join(std::uint32_t a, std::uint32_t b);
  void put_calm_islands_to_sleep(StepContext& step);

 private:
  static constexpr std::uint32_t not_dynamic = 0xffffffff;

  std::uint32_t root_of(std::uint32_t mover);

  /// By mover. A root is the first mover of its island.
  std::vector<std::uint32_t> parents_;
  /// By mover, and then for a root, of its whole island.
  std::vector<std::uint8_t> calm_;
};

}  // namespace orrery::physics::detail
