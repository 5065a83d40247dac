// A small game to predict: a character among walls, who jumps off pads and fires rockets.
#pragma once

#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/module.hpp>

namespace yard {

struct Name {
  orrery::FixedString<16> name;
};
ORRERY_COMPONENT(Name, replicated, field(name));

struct Stick {
  float x = 0;
  float z = 0;
  bool jump = false;
  bool fire = false;
};
ORRERY_COMPONENT(Stick, field(x, minimum(-1), maximum(1)), field(z, minimum(-1), maximum(1)),
                 field(jump), field(fire));

struct Launcher {
  orrery::Cooldown reload;
  std::uint32_t shots = 0;
  orrery::Entity latest;
};
ORRERY_COMPONENT(Launcher, field(reload), field(shots), field(latest));

struct Rocket {
  orrery::Vec3 velocity{};
  orrery::Cooldown fuse;
};
ORRERY_COMPONENT(Rocket, replicated, field(velocity), field(fuse));

/// Scenery with no collider.
struct Pad {
  float speed = 8;
};
ORRERY_COMPONENT(Pad, field(speed));

/// Only the server knows of it, so a client goes on firing.
struct Jammed {};
ORRERY_COMPONENT(Jammed);

struct Fired {
  orrery::Entity player;
  std::uint32_t shot = 0;
};
ORRERY_STRUCT(Fired, field(player), field(shot));

struct Burst {
  orrery::Entity rocket;
  orrery::Vec3 at{};
};
ORRERY_STRUCT(Burst, field(rocket), field(at));

void install_predicted(orrery::Module& module);

}  // namespace yard
