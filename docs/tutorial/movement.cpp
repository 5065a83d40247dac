// How a player's input moves it.
#include "movement.hpp"

#include <orrery/ecs/player.hpp>
#include <orrery/ecs/vectors.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

namespace game {
namespace {

using namespace orrery;

constexpr float speed = 5;  // metres per second
constexpr PredictionRules rules{.name = "maze", .version = 1};

void walk(physics::Character& character, const Stick& stick) {
  character.move = clamp_length({stick.x, 0, stick.z}, 1) * speed;
}

}  // namespace

void install_movement(Module& module) {
  accept_input<Stick>(module);
  Prediction prediction = predict<rules>(module);
  physics::predict_characters(prediction);
  prediction.system<walk>("walk").before("physics");
}

}  // namespace game
