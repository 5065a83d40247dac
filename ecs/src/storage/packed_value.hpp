// Everything that an entity's component holds, as bytes that are equal exactly when the values are.
#pragma once

#include <string>

#include <orrery/ecs/detail/archetype.hpp>

namespace orrery::detail {

/// Replaces `out` with the fields of each element, and the switch if there is one.
inline void pack_component(const Registry& registry, Location where, ComponentId component,
                           std::string& out) {
  const ComponentType& type = *registry.types()[component];
  const Elements elements = where.elements(component);
  out.clear();
  for (std::size_t index = 0; index < elements.count; ++index) {
    registry.pack(component, elements.bytes + (index * type.size), out);
  }
  if (type.enableable) {
    out += where.enabled(component) ? '\1' : '\0';
  }
}

}  // namespace orrery::detail
