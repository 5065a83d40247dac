// Saves and restores the commands that wait for a later tick. They are saved in the order of
// playback, with their temporary ids renumbered, so no trace of the threads is left.
#pragma once

#include <orrery/ecs/detail/saved_world.hpp>

#include "storage/schedule_memory.hpp"

namespace orrery::detail {

/// A saved type's position is its id in the registry. Afterwards the buffer is of no use.
std::vector<SavedCommand> save_commands(const Registry& registry, CommandBuffer& buffer);

/// `ids` has the component for each saved type.
CommandBuffer restore_commands(const Registry& registry, std::span<const ComponentId> ids,
                               std::span<const SavedCommand> saved);

}  // namespace orrery::detail
