// The systems that show contacts and sleep in the inspector. They do nothing while nobody watches.
#pragma once

#include <orrery/ecs/module.hpp>

namespace orrery::physics::detail {

void add_drawings(Module& module);

}  // namespace orrery::physics::detail
