// The harbour's predicted systems, for both the server and the predictor.
#include "walking.hpp"

#include <orrery/ecs/events.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/prediction.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

namespace harbour {
namespace {

constexpr PredictionRules rules{
    .name = "harbour", .version = 3, .reach = 20, .smoothing = 0.2F, .snap = 2};

void walk(physics::Character& character, const Stick& stick) { character.move = {stick.x, 0, 0}; }

void toot(Entity self, const Stick& stick, const Position& from, Horn& horn, Now now,
          Commands commands, Events<Tooted> events) {
  if (stick.toot && horn.breath.try_start(now, 2)) {
    ++horn.toots;
    Flare flare;
    flare.burning.start(now, 1);
    commands.create(from, flare, Owner{self}, Predicted{});
    events.to_all({self});
  }
}

void burn(Entity self, const Flare& flare, Now now, Commands commands) {
  if (flare.burning.ready(now)) {
    commands.destroy(self);
  }
}

}  // namespace

void install_walking(Module& module) {
  Prediction prediction = predict<rules>(module);
  physics::predict_characters(prediction);
  accept_input<Stick>(prediction.module());
  prediction.components<Horn, Flare>();
  prediction.scenery<Crane>();
  prediction.system<walk>("walk").before("physics");
  prediction.system<toot>("toot").after("physics");
  prediction.system<burn>("burn").after("toot");
}

}  // namespace harbour
