// What the server and the clients both run. A client must answer its player's keys at once, so this
// is all that a key does before anybody else is involved.
#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/events.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

#include "skirmish.hpp"

namespace skirmish {
namespace {

using namespace orrery;
using namespace orrery::physics;

constexpr PredictionRules prediction_rules{.name = "skirmish", .version = 1, .reach = 16};

void run(Character& character, Rotation& rotation, const Controls& controls, const Dead* dead) {
  const float speed = dead != nullptr ? 0 : 6;
  character.move = clamp_length({controls.x, 0, controls.z}, 1) * speed;
  character.jump = controls.jump ? speed : 0;
  rotation = axis_angle(up, controls.yaw);
}

void use_weapons(Entity player, Weapons& weapons, const Controls& controls,
                 const Position& position, const Dead* dead, Now now, Commands commands,
                 Events<Shot> shots) {
  const Vec3 eye = eye_of(position);
  weapons.fired = dead == nullptr && controls.fire && weapons.rifle.try_start(now, 0.15F);
  if (weapons.fired) {
    shots.to_area(position, {player, eye, controls.aim()});
  }
  if (dead == nullptr && controls.grenade && weapons.grenade.try_start(now, 1.5F)) {
    Grenade grenade{(controls.aim() * 14) + (up * 3)};
    grenade.fuse.start(now, 1.8F);
    commands.create(Position{eye}, grenade, Owner{player}, Predicted{},
                    Appearance{Shape::circle, {255, 220, 60}, 2 * Grenade::radius});
  }
}

// It bounces only off the level, which a client knows exactly.
void fly(Entity self, Position& position, Grenade& grenade, CollisionWorld colliders, Now now,
         const Time& time, Commands commands, Events<Blast> blasts) {
  if (grenade.fuse.ready(now)) {
    blasts.to_area(position, {self, position});
    commands.destroy(self);
    return;
  }
  grenade.velocity -= up * (9.81F * time.dt);
  const Vec3 step = grenade.velocity * time.dt;
  const PlacedShape ball{{.shape = ShapeKind::sphere, .radius = Grenade::radius}, position};
  if (const Hit hit = colliders.sweep(ball, step, length(step), {.mask = level})) {
    position += (normalize(step) * hit.distance) + (hit.normal * 0.005F);
    grenade.velocity = reflect(grenade.velocity, hit.normal) * 0.45F;
  } else {
    position += step;
  }
}

}  // namespace

void install_movement(Module& module) {
  Prediction prediction = predict<prediction_rules>(module);
  predict_characters(prediction);
  accept_input<Controls>(module);
  prediction.components<Weapons, Grenade, Dead, Appearance>();
  prediction.system<run>("run").before("physics");
  prediction.system<use_weapons>("use_weapons").after("physics");
  prediction.system<fly>("fly").after("physics");
}

}  // namespace skirmish
