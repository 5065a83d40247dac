// Remembers which entity a loop had reached when something was thrown, for the message that the
// system or the job fails with. It costs a loop nothing until then.
#pragma once

#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

// Call both from a catch block.
void note_failed_entity(Entity entity) noexcept;
/// No entity, unless one was noted for this very exception.
Entity take_failed_entity() noexcept;

}  // namespace orrery::detail
