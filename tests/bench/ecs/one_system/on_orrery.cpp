// A user's smallest source file: a component and a system. It is only ever compiled, and timed.
#include <orrery/ecs/module.hpp>

struct Velocity : orrery::Vec3 {};
ORRERY_COMPONENT(Velocity, field(x), field(y), field(z));

void move(orrery::Position& position, const Velocity& velocity, const orrery::Time& time) {
  position += velocity * time.dt;
}

void install(orrery::Module& module) { module.system<move>("move"); }
