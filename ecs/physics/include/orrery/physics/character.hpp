// A walking character. It is no rigid body: it goes where it is told, as far as the colliders let
// it. Its entity needs a Position and a capsule or sphere Collider, and stands upright, with up as
// +Y.
//
//   void walk(Character& character, const Stick& stick) {
//     character.move = Vec3{stick.x, 0, stick.z} * 5;
//     character.jump = stick.jump ? 6 : 0;
//   }
#pragma once

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/physics/collision_world.hpp>

namespace orrery::physics {

struct Character {
  /// The velocity that it walks at, also in the air. Its y is ignored.
  Vec3 move{};
  /// If it is on the ground, it leaves with this speed upwards. Each step clears it.
  float jump = 0;

  float step_height = 0.35F;
  /// In radians. It slides down ground that is steeper.
  float max_slope = to_radians(50);
  /// The most that it pushes a dynamic body with, in newtons.
  float push_force = 500;
  float gravity_scale = 1;

  // The step keeps these.
  /// Its y is the speed at which it rises or falls, which a system may also set.
  Vec3 velocity{};
  /// What it stands on. It is no entity in the air, and on ground that is too steep.
  Entity ground{};
  Vec3 ground_normal = up;
  /// Where it touches the ground, in the world's frame and in the ground's. It goes along with that
  /// place, however the ground is moved.
  Vec3 ground_point{};
  Vec3 ground_anchor{};
  /// The velocity of the ground that it stands on, or that it last left.
  Vec3 carried{};
};
ORRERY_COMPONENT(Character, field(move), field(jump), field(step_height, minimum(0)),
                 field(max_slope, minimum(0), maximum(1.5)), field(push_force, minimum(0)),
                 field(gravity_scale), field(velocity), field(ground), field(ground_normal),
                 field(ground_point), field(ground_anchor), field(carried));

/// What a character asks of a dynamic body that is in its way.
struct Push {
  Entity body{};
  /// The body is brought up to this velocity, if that takes no more than the impulse.
  Vec3 velocity{};
  float max_impulse = 0;
};

/// One step of one character, which is all that the system "physics.characters" does for each. It
/// changes only `position` and `character`, and does nothing unless physics takes `self` as a
/// character. Throws Error if a field of that is out of range.
Push move_character(const CollisionWorld& colliders, Entity self, Vec3& position,
                    Character& character, const Vec3& gravity, float dt);

}  // namespace orrery::physics
