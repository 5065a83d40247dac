// The tag that makes an entity a template. Queries skip it unless they ask for the tag, clients
// never see it, and instantiating it gives a copy without the tag.
#pragma once

#include <orrery/ecs/component.hpp>

namespace orrery {

struct Prefab {};
ORRERY_COMPONENT(Prefab);

}  // namespace orrery
