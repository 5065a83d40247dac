// Where an entity is. The spatial index and replication's cells go by this component.
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {

/// A replicated component: an entity's place in metres, in the frame of its Parent if it has one.
/// It is good to a millimetre within 8 km of the origin, and clients get it in whole millimetres.
struct Position : Vec3 {
  using Vec3::operator=;
};
ORRERY_COMPONENT(Position, replicated, field(x, step(0.001)), field(y, step(0.001)),
                 field(z, step(0.001)));

}  // namespace orrery
