// Physics for predicted systems: see docs/prediction.md.
#pragma once

#include <orrery/ecs/prediction.hpp>

namespace orrery::physics {

/// Installs physics. Clients then move their own characters, and have each collider that is within
/// reach as scenery, for those and for queries. Only the server moves rigid bodies.
void predict_characters(Prediction& prediction);

}  // namespace orrery::physics
