// How a command lies in its buffer's bytes.
#pragma once

#include <orrery/ecs/commands.hpp>

namespace orrery {

/// In a record, the component's values follow this. For `create` each has its type before it.
struct Commands::Header {
  Operation operation;
  /// In seconds.
  float delay;
  Entity entity;
  Entity temporary;
  const ComponentType* type;
  /// How many values there are, or for `fill_in` the field's offset.
  std::size_t count;
};

}  // namespace orrery
