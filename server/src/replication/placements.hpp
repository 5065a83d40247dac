// Keeps each entity in the regions where it belongs. Most have one, their home. Components for a
// team or an owner need one more each, and an ancestor is a guest in each of its descendants'
// areas.
//
// Nothing here replays history: `sync` makes the regions agree with what an entity is now. So one
// that was born and died between two updates leaves no trace, and visiting one twice is harmless.
#pragma once

#include <map>
#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/world.hpp>

#include "codec/component_codec.hpp"
#include "replication/dirty_slots.hpp"
#include "replication/region_grid.hpp"

namespace orrery::server {

/// Its arguments must outlive it. Its const calls may run side by side.
class Placements {
 public:
  /// The most ancestors that an entity has as guests, and the most regions in which one is a guest.
  /// Past that they go to every view. Otherwise a chain would cost its length times the cells that
  /// it crosses, and a level's root would be sent once for each cell.
  static constexpr unsigned max_guests = 64;

  /// By entity index.
  struct Home {
    RegionIndex region = no_region;
    /// Of the entity that was last placed, or 0.
    std::uint32_t generation = 0;
    std::uint16_t slot = 0;
    /// As its region was told.
    bool moving = false;
    /// It is secret, owned or in a hierarchy, and may be in other regions too.
    bool has_ties = false;
  };

  /// What it takes to place the entities of an archetype.
  enum class Kind : std::uint8_t { unseen, everywhere, by_position, one_at_a_time };

  Placements(const World& world, const ComponentCodec& codec, RegionGrid& regions,
             DirtySlots& dirty_slots);

  /// Whether adding, removing or writing this component can move an entity to other regions.
  [[nodiscard]] bool depends_on(detail::ComponentId component) const;

  /// Makes room for all the world's entities. Those in rows that a job has written since that
  /// version count as moving.
  void start_update(std::uint64_t version);
  /// For the entity that has this index now, and the one that had it before.
  void sync_index(std::uint32_t index);
  /// Follows up on the ancestors and descendants of the entities that were synced, and on the tiles
  /// that were merged or divided. Returns how many entities those had.
  std::size_t settle();

  // For moving entities with no ties in parallel.
  [[nodiscard]] std::span<Home> homes() { return homes_; }
  [[nodiscard]] Kind kind_at(detail::Location where) const;
  [[nodiscard]] bool is_moving(detail::Location where) const;

  /// Calls `visit(region, slot)` for the regions besides its home. It must have ties.
  template <class Visit>
  void each_other_place(Entity entity, Visit visit) const {
    for (const auto& [region, slot] : ties_.at(entity.id()).others) {
      visit(region, slot);
    }
  }

  /// Whether its audience, owner or parent is no longer what its regions were chosen by.
  [[nodiscard]] bool has_new_standing(Entity entity, detail::Location where) const;

  /// That of ReplicationBounds, if the world has it.
  [[nodiscard]] detail::ComponentId bounds_id() const { return bounds_; }
  /// Whether the box of an entity that has one no longer suits its home.
  [[nodiscard]] bool has_box_strayed(Entity entity, detail::Location where) const;

  /// In the world's frame.
  [[nodiscard]] std::optional<Vec3> position_of(Entity entity) const;
  /// Its home, or `no_region` if no client sees it.
  [[nodiscard]] RegionIndex region_of(Entity entity) const;
  [[nodiscard]] bool is_visible(Entity entity, const Clearance& client) const;

 private:
  struct Standing {
    Viewers viewers;
    /// Who gets each part. Nobody, if the entity has no component of it.
    Viewers team{false};
    Viewers owner{false};
    Entity parent{};
    /// It is a parent that is disabled or a prefab, or is below one. A child's transform means
    /// nothing without its parent's, so none of these is shown.
    bool dormant = false;

    bool operator==(const Standing&) const = default;
  };

  /// Where, and for whom, a descendant needs its ancestors.
  using Need = std::pair<Area, Viewers>;
  static constexpr Need everywhere{Area{}, Viewers{}};

  /// What the few entities that are secret, owned or in a hierarchy have besides a home.
  struct Ties {
    Standing standing;
    /// What it has asked of its parent, in order.
    std::vector<Need> asked;
    /// What its children have asked of it, and how many of them.
    std::map<Need, std::size_t> needs;
    /// Its other regions, in the order of their keys.
    std::vector<std::pair<RegionIndex, Slot>> others;
    /// As `depth_at` last gave it.
    unsigned depth = 0;
    /// It has too many needs to meet one by one.
    bool widespread = false;
    bool queued = false;
  };

  [[nodiscard]] bool has_part(detail::Location where, protocol::Part part) const;
  [[nodiscard]] static bool is_dormant_parent(detail::Location where);
  [[nodiscard]] bool is_shown(detail::Location where) const;
  [[nodiscard]] static std::optional<Vec3> position_at(detail::Location where);
  [[nodiscard]] bool has_singleton(detail::Location where) const;
  /// It must have a box and a position.
  [[nodiscard]] ProjectedBox box_at(detail::Location where) const;
  [[nodiscard]] Area area_for(Entity entity, detail::Location where, const Viewers& viewers);
  [[nodiscard]] Standing standing_at(detail::Location where) const;
  /// Counts its ancestors, and stops at one more than `max_guests`.
  [[nodiscard]] unsigned depth_at(detail::Location where) const;

  void sync(Entity entity);
  void note(RegionIndex region, Slot slot);
  void move_home(Entity entity, detail::Location where, Home& home,
                 const std::optional<RegionKey>& key);
  void sync_ties(Entity entity, detail::Location where, const Standing& standing, Home* home);
  static std::vector<Need> needs_to_meet(Ties& ties);
  void place_others(Entity entity, Ties& ties, std::vector<RegionKey> keys);
  /// Replaces what the entity has asked of its old parent.
  void pass_up(Ties& ties, Entity parent, std::vector<Need> asked);
  void ask(Entity parent, std::span<const Need> needs, bool wanted);

  const detail::Storage* storage_;
  RegionGrid* regions_;
  DirtySlots* dirty_slots_;
  detail::ComponentId audience_;
  detail::ComponentId owner_;
  detail::ComponentId bounds_;
  std::array<std::vector<detail::ComponentId>, protocol::part_count> parts_;
  std::vector<detail::ComponentId> singletons_;

  std::uint64_t moving_since_ = 0;
  detail::FlatTable<Home> homes_;
  /// By entity id. A dead parent stays until its children have withdrawn their needs.
  std::unordered_map<std::uint64_t, Ties> ties_;
  /// Children whose ancestors have changed.
  std::vector<Entity> heirs_;
  /// Parents whose needs have changed. Taking the deepest first visits each only once.
  std::priority_queue<std::pair<unsigned, Entity>> parents_;
};

}  // namespace orrery::server
