// The world at the moment that one player was drawing. Any number of threads may read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {
class World;
struct RewindSettings;
}  // namespace orrery

namespace orrery::detail {

class PoseHistory;
class SystemSetup;

/// In the world's frame, and finite.
struct PastPose {
  Vec3 position;
  Quat rotation;
};

/// An entity that the history knows, and a box around all the places that it has for it.
struct Trail {
  Entity entity;
  Vec3 low;
  Vec3 high;
};

class Past {
 public:
  /// The present, as nobody sees it.
  Past() = default;

  /// Whether a query must pass over the entity where it is now.
  [[nodiscard]] bool displaces(Entity entity) const {
    return world_ != nullptr && is_displaced(entity);
  }
  /// They include every entity that has a `pose_of`.
  [[nodiscard]] std::span<const Trail> trails() const;
  /// Nothing unless the entity is rewound, and the viewer could see it.
  [[nodiscard]] std::optional<PastPose> pose_of(Entity entity) const;
  [[nodiscard]] double tick() const { return tick_; }

 private:
  friend class Rewinder;

  /// What an entity and its ancestors say of it now.
  struct Lineage {
    bool own = false;
    bool rewindable = false;
    std::uint64_t since = 0;
  };

  [[nodiscard]] Lineage lineage_of(Entity entity) const;
  [[nodiscard]] bool is_displaced(Entity entity) const;

  const World* world_ = nullptr;
  /// Null for a viewer that sees the present.
  const PoseHistory* history_ = nullptr;
  Entity viewer_;
  Entity player_;
  double tick_ = 0;
  /// The ticks of the snapshots on either side.
  std::uint64_t from_ = 0;
  std::uint64_t to_ = 0;
};

/// Gives each viewer its Past.
class Rewinder {
 public:
  // These throw Error unless the world rewinds.
  explicit Rewinder(World& world);
  explicit Rewinder(SystemSetup& setup);
  static void require_module(const World& world);

  /// With no tick, or one that is not finite, it goes by the player's ViewDelay.
  [[nodiscard]] Past past_of(Entity viewer, std::optional<double> tick = {}) const;

 private:
  const World* world_;
  const PoseHistory* history_;
};

/// Whether the world has `install_rewind`.
[[nodiscard]] bool rewinds(const World& world);
/// The world's settings, brought into their ranges.
[[nodiscard]] RewindSettings rewind_settings(const World& world);

/// How Rewind gets its queries. Each is made from a World, or from their Parameter and a Task, and
/// has `in(past)`, and a static `prepare(world)` for handlers.
template <class Queries>
class RewindSource {
  static_assert(sizeof(Queries*) == 0,
                "Rewind takes a Nearby<...>, or with <orrery/physics/rewind.hpp> a CollisionWorld");
};

}  // namespace orrery::detail
