// A module's rule about which values an entity's components may have together. A scene with an
// entity that breaks one is refused, with the entity's line. Attach it to the module's contents.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/asset_store.hpp>

namespace orrery::detail {

/// An entity that is not in a world yet. Its Entity fields hold stand-ins.
struct BakedEntity {
  /// The bytes of a component's value, or of a buffer's elements. None if it lacks the component.
  std::function<std::span<const std::byte>(const ComponentType&)> bytes_of;
  const AssetStore* assets;
};

struct EntityCheck {
  /// Throws Error, with what is wrong.
  void (*check)(const BakedEntity&);
};

}  // namespace orrery::detail
