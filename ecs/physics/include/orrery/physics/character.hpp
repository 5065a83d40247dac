// A walking character. It is not a rigid body: it goes where it is told, as far as the colliders
// let it. Its entity needs a Position and a capsule or sphere Collider, and stands upright along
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

/// A component that makes an entity walk, climb steps, jump and fall. A system sets `move` and
/// `jump`, and the physics step writes the fields from `velocity` on.
struct Character {
  /// The velocity to walk at, in metres a second. It also applies in the air. Its y is ignored.
  Vec3 move{};
  /// If the character is on the ground, it jumps with this upward speed. Each step clears it.
  float jump = 0;

  /// The highest step that the character climbs, in metres.
  float step_height = 0.35F;
  /// The steepest slope that the character stands on, in radians. It slides down steeper ground.
  float max_slope = to_radians(50);
  /// The greatest force with which the character pushes a dynamic body, in newtons.
  float push_force = 500;
  /// The factor by which the world's gravity is multiplied for this character.
  float gravity_scale = 1;

  /// The character's velocity. Its y is the speed of rising or falling, which a system may also
  /// set.
  Vec3 velocity{};
  /// What the character stands on. It is no entity in the air, and on ground that is too steep.
  Entity ground{};
  /// The normal of the ground under the character.
  Vec3 ground_normal = up;
  /// Where the character touches the ground, in the world's frame.
  Vec3 ground_point{};
  /// `ground_point` in the ground's own frame. The character goes along with that place, however
  /// the ground is moved.
  Vec3 ground_anchor{};
  /// The velocity of the ground that the character stands on, or that it last left.
  Vec3 carried{};
};
ORRERY_COMPONENT(Character, field(move), field(jump), field(step_height, minimum(0)),
                 field(max_slope, minimum(0), maximum(1.5)), field(push_force, minimum(0)),
                 field(gravity_scale), field(velocity), field(ground), field(ground_normal),
                 field(ground_point), field(ground_anchor), field(carried));

/// The push that a character gives to a dynamic body in its way, as move_character() returns it.
struct Push {
  /// The body to push, or no entity if there is none.
  Entity body{};
  /// The body is brought up to this velocity, if that takes no more than `max_impulse`.
  Vec3 velocity{};
  /// The greatest impulse that the push may use, in newton seconds.
  float max_impulse = 0;
};

/// Moves one character by one step of `dt` seconds, as the system "physics.characters" does for
/// each. It changes only `position` and `character`, and does nothing unless physics takes `self`
/// as a character. Throws Error if a field of `character` is out of range.
Push move_character(const CollisionWorld& colliders, Entity self, Vec3& position,
                    Character& character, const Vec3& gravity, float dt);

}  // namespace orrery::physics
