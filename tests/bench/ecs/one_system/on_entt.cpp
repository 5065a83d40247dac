// The same as on_orrery.cpp, with the one header of EnTT that it needs.
#include <entt/entity/registry.hpp>

struct Position {
  float x, y, z;
};

struct Velocity {
  float x, y, z;
};

void move(entt::registry& registry, float dt) {
  registry.view<Position, const Velocity>().each(
      [dt](Position& position, const Velocity& velocity) {
        position.x += velocity.x * dt;
        position.y += velocity.y * dt;
        position.z += velocity.z * dt;
      });
}
