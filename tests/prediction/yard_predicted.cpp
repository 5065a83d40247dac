// What the yard's server and its predictor both run.
#include <orrery/ecs/events.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

#include "yard.hpp"

namespace yard {
namespace {

using namespace orrery;
using namespace orrery::physics;

constexpr PredictionRules rules{.name = "yard", .version = 3, .reach = 24};

void walk(Character& character, const Stick& stick, const Position& position,
          Nearby<With<Pad>> near, Lookup<Pad> pads) {
  character.move = Vec3{stick.x, 0, stick.z} * 6;
  character.jump = stick.jump ? 5 : 0;
  for (const auto& pad : near.within(position, 1.4F)) {
    character.jump = pads.find(pad.entity)->speed;
  }
}

void fire(Entity player, const Stick& stick, const Position& position, Launcher& launcher, Now now,
          Random random, Commands commands, Events<Fired> fired) {
  if (!stick.fire || !launcher.reload.try_start(now, 0.2F)) {
    return;
  }
  Rocket rocket{{random.uniform(-20, 20), 1, random.uniform(-20, 20)}, {}};
  rocket.fuse.start(now, 1);
  launcher.latest = commands.create(position, rocket, Owner{player}, Predicted{});
  fired.to_area(position, {player, ++launcher.shots});
}

void fly(Entity self, Position& position, const Rocket& rocket, Now now, const Time& time,
         CollisionWorld colliders, Commands commands, Events<Burst> bursts) {
  const float reach = length(rocket.velocity) * time.dt;
  if (colliders.raycast({position, rocket.velocity}, reach, {.mask = 1}) ||
      rocket.fuse.ready(now)) {
    bursts.to_all({self, position});
    commands.destroy(self);
  }
  position += rocket.velocity * time.dt;
}

}  // namespace

void install_predicted(Module& module) {
  Prediction prediction = predict<rules>(module);
  predict_characters(prediction);
  accept_input<Stick>(module);
  prediction.components<Launcher, Rocket>();
  prediction.scenery<Pad>();
  prediction.system<walk>("walk").after("jam").before("physics");
  prediction.system<fire>("fire").after("physics");
  prediction.system<fly>("fly").after("physics");
}

}  // namespace yard
