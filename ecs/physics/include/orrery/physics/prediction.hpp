// Physics for predicted systems: see docs/prediction.md.
#pragma once

#include <orrery/ecs/prediction.hpp>

namespace orrery::physics {

/// Installs physics, and makes clients predict their own characters. A client gets each collider
/// within PredictionRules::reach as scenery, for its characters and for queries. Only the server
/// moves rigid bodies.
void predict_characters(Prediction& prediction);

}  // namespace orrery::physics
