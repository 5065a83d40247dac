// What the harbour's server and its predictor share.
#pragma once

#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/module.hpp>

namespace harbour {

using namespace orrery;

struct Stick {
  float x = 0;
  bool toot = false;
};
ORRERY_COMPONENT(Stick, field(x), field(toot));

struct Horn {
  Cooldown breath;
  int toots = 0;
};
ORRERY_COMPONENT(Horn, replicated, field(breath), field(toots));

struct Tooted {
  Entity sailor;
};
ORRERY_STRUCT(Tooted, field(sailor));

struct Flare {
  Cooldown burning;
};
ORRERY_COMPONENT(Flare, replicated, field(burning));

/// Drops a barrel, which a delayed command takes away.
struct Crane {
  Cooldown lifting;
};
ORRERY_COMPONENT(Crane, field(lifting));

void install_walking(Module& module);

}  // namespace harbour
