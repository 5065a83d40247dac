// Keeps each entity in the regions where it belongs. Most have one, their home. Components for a
// team or an owner need one more each, and an ancestor is a guest in each of its descendants'
// cells.
//
// Nothing here replays history: `sync` makes the regions agree with what an entity is now. So one
// that was born and died between two updates leaves no trace, and visiting one twice is harmless.
#pragma once

#include <map>
#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

#include <orrery/ecs/world.hpp>

#include "codec/component_codec.hpp"
#include "replication/dirty_slots.hpp"
#include "replication/region_grid.hpp"

namespace orrery::server {

/// Its arguments must outlive it. Its const calls and `mark_dirty` may run side by side.
class Placements {
 public:
  /// The most ancestors that an entity has as guests, and the most regions in which one is a guest.
  /// Past that they go to every view. Otherwise a chain would cost its length times the cells that
  /// it crosses, and a level's root would be sent once for each cell.
  static constexpr unsigned max_guests = 64;

  Placements(const World& world, const ComponentCodec& codec, RegionGrid& regions,
             DirtySlots& dirty_slots);

  /// Whether adding, removing or writing this component can move an entity to other regions.
  [[nodiscard]] bool depends_on(detail::ComponentId component) const;

  void sync(Entity entity);
  void sync_all_known();
  /// Follows up on the ancestors and descendants of the entities that were synced.
  void settle();

  void prefetch(Entity entity) const {
    if (entity.index() < homes_.size()) {
      protocol::prefetch_line(&homes_[entity.index()]);
    }
  }

  // These three need an entity that has been synced since it was made.

  /// Notes that a component may have changed, with a copy of `Size` bytes of its value.
  template <std::size_t Size>
  void mark_dirty(unsigned lane, Entity entity, std::uint16_t component,
                  const std::byte* value) const {
    const Home home = homes_[entity.index()];
    if (home.region != nullptr) {
      dirty_slots_->add<Size>(lane, *home.region, home.slot, component, value);
    }
    if (home.has_others) {
      mark_others_dirty(lane, entity, component);
    }
  }

  /// It may be true for an entity that then stays.
  [[nodiscard]] bool has_strayed(Entity entity, const Vec3& position) const {
    const Region* region = homes_[entity.index()].region;
    return region != nullptr && !region->bounds().contain(position);
  }

  /// Whether its audience, owner or parent is no longer what its regions were chosen by.
  [[nodiscard]] bool has_new_standing(Entity entity, detail::Location where) const;

  /// In the world's frame.
  [[nodiscard]] std::optional<Vec3> position_of(Entity entity) const;
  [[nodiscard]] bool is_visible(Entity entity, const Clearance& client) const;

 private:
  struct Home {
    Region* region = nullptr;
    std::uint32_t generation = 0;
    Slot slot : 31 = 0;
    bool has_others : 1 = false;
  };

  struct Standing {
    Viewers viewers;
    /// Who gets each part. Nobody, if the entity has no component of it.
    Viewers team{false};
    Viewers owner{false};
    Entity parent{};

    bool operator==(const Standing&) const = default;
  };

  /// Where, and for whom, a descendant needs its ancestors.
  using Need = std::pair<Cell, Viewers>;
  static constexpr Need everywhere{nowhere, Viewers{}};

  /// What the few entities that are secret, owned or in a hierarchy have besides a home.
  struct Ties {
    Standing standing;
    /// What it has asked of its parent, in order.
    std::vector<Need> asked;
    /// What its children have asked of it, and how many of them.
    std::map<Need, std::size_t> needs;
    /// Its other regions, in the order of their keys.
    std::vector<std::pair<Region*, Slot>> others;
    /// As `depth_at` last gave it.
    unsigned depth = 0;
    /// It has too many needs to meet one by one.
    bool widespread = false;
    bool queued = false;
  };

  [[nodiscard]] bool has_part(detail::Location where, protocol::Part part) const;
  [[nodiscard]] bool is_shown(detail::Location where) const;
  [[nodiscard]] static std::optional<Vec3> position_at(detail::Location where);
  [[nodiscard]] Cell cell_for(const Home& home, detail::Location where) const;
  [[nodiscard]] Standing standing_at(detail::Location where) const;
  /// Counts its ancestors, and stops at one more than `max_guests`.
  [[nodiscard]] unsigned depth_at(detail::Location where) const;

  void move_home(Entity entity, Home& home, const std::optional<RegionKey>& key);
  void sync_ties(Entity entity, detail::Location where, const Standing& standing, Home* home);
  static std::vector<Need> needs_to_meet(Ties& ties);
  void place_others(Entity entity, Ties& ties, std::vector<RegionKey> keys);
  /// Replaces what the entity has asked of its old parent.
  void pass_up(Ties& ties, Entity parent, std::vector<Need> asked);
  void ask(Entity parent, std::span<const Need> needs, bool wanted);
  void mark_others_dirty(unsigned lane, Entity entity, std::uint16_t component) const;

  const detail::Storage* storage_;
  RegionGrid* regions_;
  DirtySlots* dirty_slots_;
  detail::ComponentId audience_;
  detail::ComponentId owner_;
  std::array<std::vector<detail::ComponentId>, protocol::part_count> parts_;
  std::vector<detail::ComponentId> singletons_;

  /// By entity index.
  std::vector<Home> homes_;
  /// By entity id. A dead parent stays until its children have withdrawn their needs.
  std::unordered_map<std::uint64_t, Ties> ties_;
  /// Children whose ancestors have changed.
  std::vector<Entity> heirs_;
  /// Parents whose needs have changed. Taking the deepest first visits each only once.
  std::priority_queue<std::pair<unsigned, Entity>> parents_;
};

}  // namespace orrery::server
