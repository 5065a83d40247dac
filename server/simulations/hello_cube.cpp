#include "hello_cube.hpp"

#include <orrery/ecs/module.hpp>

#include "turning.hpp"

namespace hello_cube {
namespace {

using namespace orrery;
using turning::RotationSpeed;
using turning::TurnedElsewhere;

/// What the scene says. It never reaches the world.
struct Spin {
  float degrees_per_second = 0;
};
ORRERY_STRUCT(Spin, field(degrees_per_second, minimum(-500'000), maximum(500'000)));

void bake(const Spin& spin, Baker& baker) {
  baker.add(RotationSpeed{to_radians(spin.degrees_per_second)});
  baker.add<TurnedElsewhere>();
}

// It is called once for each run of rows that lie together in a chunk.
void spin(std::span<Rotation> rotations, std::span<const RotationSpeed> speeds,
          With<TurnedElsewhere>, const Time& time) {
  for (std::size_t row = 0; row < rotations.size(); ++row) {
    const Quat step = axis_angle(up, speeds[row].radians_per_second * time.dt);
    rotations[row] = normalize(rotations[row]) * step;
  }
}

}  // namespace

void install(Module& module) {
  module.baker<bake>();
  module.system<spin>("spin");
}

}  // namespace hello_cube
