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

/// Two entities that touch. One that has ended has only `a`, `b` and `trigger`, and either entity
/// may have been destroyed.
struct Contact {
  /// It has the lower id.
  Entity a{};
  Entity b{};
  Vec3 point{};
  /// From `a` towards `b`.
  Vec3 normal{};
  /// How hard they were pushed apart in the step, in newton seconds.
  float impulse = 0;
  /// One of them is a trigger, so there is no impulse.
  bool trigger = false;

  /// The one that is not this.
  [[nodiscard]] Entity other(Entity entity) const { return entity == a ? b : a; }
};
ORRERY_STRUCT(Contact, field(a), field(b), field(point), field(normal), field(impulse),
              field(trigger));

class Contacts {
 public:
  /// For code that has the World.
  explicit Contacts(World& world);

  // These are valid until the next step.
  [[nodiscard]] std::span<const Contact> began() const;
  [[nodiscard]] std::span<const Contact> ended() const;

  /// Nothing unless the two touch, in either order.
  [[nodiscard]] std::optional<Contact> between(Entity one, Entity other) const;
  /// All that touch, asleep or not. It looks at every body.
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
