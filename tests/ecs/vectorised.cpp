// Two systems that are too long for the compiler to inline of its own accord. A test compiles this
// file to assembly, and looks for AVX2: a square root in one, and a maximum in the other.
#include <orrery/ecs/module.hpp>

using namespace orrery;

struct Spin {
  float speed = 0;
};
ORRERY_COMPONENT(Spin, field(speed));

namespace {

void for_each_entity(Rotation& rotation, const Spin& spin, const Time& time) {
  rotation = normalize(rotation) * axis_angle(up, spin.speed * time.dt);
}

void over_spans(std::span<Rotation> rotations, std::span<const Spin> spins, const Time& time) {
  const float dt = time.dt;
  for (std::size_t row = 0; row < rotations.size(); ++row) {
    Quat& rotation = rotations[row];
    const auto [sin, cos] = sin_cos(spins[row].speed * dt);
    const Quat q = rotation;
    const float k = 1 / ((q.x * q.x) + (q.y * q.y) + (q.z * q.z) + (q.w * q.w));
    rotation = Quat{(q.x * cos) - (q.z * sin), (q.y * cos) + (q.w * sin), (q.z * cos) + (q.x * sin),
                    k > cos ? k : cos};
  }
}

}  // namespace

void install(Module& module) {
  module.system<for_each_entity>("for each entity");
  module.system<over_spans>("over spans");
}
