// What touched in the latest step, for any system or handler:
//
//   void crash(Contacts contacts, WritableLookup<Health> health) {
//     for (const Contact& contact : contacts.began()) { ... }
//   }
//
// Every list is in the order of `a` and then `b`. A system that runs before the step gets the lists
// of the tick before, so one that runs whenever the step does sees each event once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::physics {

namespace detail {
struct PhysicsState;
/// Also declares that the system reads it.
const orrery::detail::Resources::Slot& use_state(orrery::detail::SystemSetup& setup);
}  // namespace detail

/// A pair of entities that touch. A contact that has ended has only `a`, `b` and `trigger`, and
/// either entity may have been destroyed.
struct Contact {
  Entity a{};     ///< The entity with the lower id.
  Entity b{};     ///< The entity with the higher id.
  Vec3 point{};   ///< Where they touch, in the world's frame.
  Vec3 normal{};  ///< The contact's normal, from `a` towards `b`.
  /// How hard the two were pushed apart in the step, in newton seconds.
  float impulse = 0;
  /// True if one of the two is a trigger, so that there is no impulse.
  bool trigger = false;

  /// Given one of the two entities, returns the other.
  [[nodiscard]] Entity other(Entity entity) const { return entity == a ? b : a; }
};
ORRERY_STRUCT(Contact, field(a), field(b), field(point), field(normal), field(impulse),
              field(trigger));

/// A parameter of systems and handlers that lists the contacts of the latest physics step.
class Contacts {
 public:
  /// Makes one in code that has the World.
  explicit Contacts(World& world);

  /// Returns the pairs that began to touch in the latest step. The span is valid until the next
  /// step.
  [[nodiscard]] std::span<const Contact> began() const;
  /// Returns the pairs that stopped touching in the latest step. The span is valid until the next
  /// step.
  [[nodiscard]] std::span<const Contact> ended() const;

  /// Returns the contact between two entities, given in either order, or nothing if they do not
  /// touch.
  [[nodiscard]] std::optional<Contact> between(Entity one, Entity other) const;
  /// Returns every pair that touches, asleep or not. It looks at every body.
  [[nodiscard]] std::vector<Contact> all() const;

 private:
  friend orrery::detail::Parameter<Contacts>;
  explicit Contacts(const void* state) : state_(static_cast<const detail::PhysicsState*>(state)) {}

  const detail::PhysicsState* state_;
};

}  // namespace orrery::physics

namespace orrery::detail {

template <>
struct Parameter<physics::Contacts> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : slot(&physics::detail::use_state(setup)) {}
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(physics::Contacts(slot->value.get()));
  }
  const Resources::Slot* slot;
};

template <>
struct Argument<physics::Contacts> {
  static void prepare(World& world) { static_cast<void>(physics::Contacts(world)); }
  static physics::Contacts from(const Call& call) { return physics::Contacts(*call.world); }
};

}  // namespace orrery::detail
