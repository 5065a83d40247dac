// Lag compensation: asking about the world as a player was drawing it. See docs/rewind.md.
//
//   void stab(Entity self, const Position& from, Rewind<Nearby<With<Monster>>> rewind) {
//     for (const auto& [position, monster] : rewind.as_seen_by(self).within(from, 2)) { ... }
//   }
//   module.use(install_rewind);
//
// For `Rewind<CollisionWorld>`, include physics/rewind.hpp.
#pragma once

#include <cstdint>

#include <orrery/ecs/detail/past.hpp>
#include <orrery/ecs/detail/past_nearby.hpp>
#include <orrery/ecs/module.hpp>

namespace orrery {

/// A component that makes the world remember where this entity and its descendants have been. All
/// other entities count as having always been where they are now.
struct Rewindable {
  /// A player who was drawing a tick before this one does not find the entity. Set it to the tick
  /// of a respawn, so that a shot at the last life does not hurt the new one.
  std::uint64_t since = 0;
};
ORRERY_COMPONENT(Rewindable, field(since));

/// A singleton that limits how far players are rewound. A world that has none uses these defaults.
struct RewindSettings {
  /// The furthest that any player is rewound, at most 5 seconds.
  float limit_seconds = 0.5F;
  /// The margin for jitter and the input's lead, at most 5 seconds. No player is rewound further
  /// than its round trip, plus two snapshots, plus this.
  float allowance_seconds = 0.2F;
  /// A faster move counts as a jump, even with no Teleport. Keep it equal to the clients' setting.
  float max_metres_per_tick = 2;
};
ORRERY_COMPONENT(RewindSettings, singleton, field(limit_seconds, minimum(0), maximum(5)),
                 field(allowance_seconds, minimum(0), maximum(5)),
                 field(max_metres_per_tick, minimum(0)));

/// A component that says how far a player is rewound. The server keeps it on each player that has
/// sent an input or a command.
struct ViewDelay {
  /// How many ticks the player was drawing behind the tick that took its latest input, with a
  /// fraction. With 0, it sees the present.
  float ticks = 0;
  /// The most ticks that RewindSettings and the player's round trip allow.
  std::uint32_t allowed_ticks = 0;
  /// The player's client blends between the ticks that are multiples of this.
  std::uint32_t ticks_per_snapshot = 1;

  /// Compares all three fields exactly.
  bool operator==(const ViewDelay&) const = default;
};
ORRERY_COMPONENT(ViewDelay, field(ticks, minimum(0)), field(allowed_ticks),
                 field(ticks_per_snapshot, minimum(1)));

/// Installs rewinding: its components, and the system "rewind.record", last in Presentation. Pass
/// it to Module::use.
void install_rewind(Module& module);

/// A parameter of systems and handlers that queries the world as a player saw it. `Queries` is a
/// Nearby or a physics::CollisionWorld.
template <class Queries>
class Rewind {
  using Source = detail::RewindSource<Queries>;

 public:
  /// Makes one in code that has the World. It is valid until the world changes.
  explicit Rewind(World& world) : rewinder_(world), source_(world) {}

  /// Returns the queries, with each Rewindable entity where the viewer was drawing it. The viewer
  /// is a player, or has a player as its Owner. Any other entity, such as a monster, sees the
  /// present.
  ///
  /// The queries never find the viewer, its player or their descendants, nor an entity that was
  /// created or destroyed since that moment.
  [[nodiscard]] auto as_seen_by(Entity viewer) const {
    return source_.in(rewinder_.past_of(viewer));
  }
  /// Returns the queries at a tick that the player has named, as in a command. The tick is clamped
  /// to the range that the player is allowed.
  [[nodiscard]] auto as_seen_by(Entity viewer, double tick) const {
    return source_.in(rewinder_.past_of(viewer, tick));
  }

  /// Returns the tick that `as_seen_by(viewer)` shows, with a fraction.
  [[nodiscard]] double tick_seen_by(Entity viewer) const {
    return rewinder_.past_of(viewer).tick();
  }

 private:
  friend detail::Parameter<Rewind>;

  Rewind(const detail::Rewinder& rewinder, const Source& source)
      : rewinder_(rewinder), source_(source) {}

  detail::Rewinder rewinder_;
  Source source_;
};

namespace detail {

template <class Queries>
struct Parameter<Rewind<Queries>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : rewinder(setup), present(setup) {}
  void prepare() const {
    if constexpr (requires { present.prepare(); }) {
      present.prepare();
    }
  }
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t /*row*/) {
      return Rewind<Queries>(rewinder, RewindSource<Queries>(present, task));
    };
  }
  Rewinder rewinder;
  Parameter<Queries> present;
};

template <class Queries>
struct Argument<Rewind<Queries>> {
  static void prepare(World& world) {
    Rewinder::require_module(world);
    RewindSource<Queries>::prepare(world);
  }
  static Rewind<Queries> from(const Call& call) { return Rewind<Queries>(*call.world); }
};

}  // namespace detail

}  // namespace orrery
