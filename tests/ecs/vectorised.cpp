// Tests compile this file to assembly. Two of its systems are too long for the compiler to inline
// of its own accord, and must have AVX2: a square root in one, and a maximum in the other. The
// third must have no fused multiply-add.
#include <orrery/ecs/module.hpp>

using namespace orrery;

struct Spin {
  float speed = 0;
};
ORRERY_COMPONENT(Spin, field(speed));

struct Heading {
  float x = 1;
  float y = 0;
};
ORRERY_COMPONENT(Heading, field(x), field(y));

struct Turn {
  float cos = 1;
  float sin = 0;
};
ORRERY_COMPONENT(Turn, field(cos), field(sin));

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

/// g++ 12.2 fuses this wherever the instruction set lets it, even with -ffp-contract=off.
void in_a_plane(Heading& heading, const Turn& turn) {
  heading = {(heading.x * turn.cos) - (heading.y * turn.sin),
             (heading.y * turn.cos) + (heading.x * turn.sin)};
}

}  // namespace

void install(Module& module) {
  module.system<for_each_entity>("for each entity");
  module.system<over_spans>("over spans");
  module.system<in_a_plane>("in a plane");
}
