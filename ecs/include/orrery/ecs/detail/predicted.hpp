// How a module marks its predicted systems and components, with their types erased.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <orrery/ecs/module.hpp>

namespace orrery::detail {

/// Each includes those before it.
enum class PredictedUse : std::uint8_t {
  /// It is sent for a player's predicted entities.
  owned,
  /// It is sent for scenery too.
  with_scenery,
  /// It makes its entity scenery.
  scenery,
};

struct PredictedComponent {
  const ComponentType* type;
  PredictedUse use;
};

struct PredictedSystem {
  SystemFactory make;
};

template <Component T, PredictedUse Use>
void attach_predicted(Module& module) {
  static_assert(!component_type<T>.per_chunk && !component_type<T>.cleanup,
                "a chunk component or a cleanup component cannot be predicted, or be scenery");
  static constexpr PredictedComponent predicted{&component_type<T>, Use};
  module.components<T>();
  module.contents().attach(predicted);
}

/// The same system, but that its random numbers do not depend on the world's seed.
std::unique_ptr<System> with_public_random(std::unique_ptr<System> system, std::string_view name);

}  // namespace orrery::detail
