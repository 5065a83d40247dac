// Saves and restores the commands that wait for the next tick. They are saved in the order of
// playback, with their temporary ids renumbered, so no trace of the threads is left.
#pragma once

#include <orrery/ecs/detail/saved_world.hpp>

#include "storage/schedule_memory.hpp"

namespace orrery::detail {

/// A saved type's position is its id in the registry.
SavedCommands save_commands(const Registry& registry, DeferredCommands& deferred);

/// `ids` has the component for each saved type.
DeferredCommands restore_commands(const Registry& registry, std::span<const ComponentId> ids,
                                  const SavedCommands& saved);

}  // namespace orrery::detail
