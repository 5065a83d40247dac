// Places the entities that have been made, destroyed or changed, or have crossed a border. Those
// with no ties and no box, which are nearly all, take two parallel passes: one by entity index
// finds where each must go, and one by shard moves them. Placements does the rest, one at a time.
//
// Slots, and with them the bytes sent, do not depend on the threads.
#pragma once

#include <vector>

#include "replication/placements.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class Relocation {
 public:
  Relocation(const World& world, JobPool& pool, RegionGrid& regions, Placements& placements,
             DirtySlots& dirty_slots);

  /// Makes room for all the world's entities.
  void start_update();
  void add(std::uint32_t index) { marks_[index / 64] |= std::uint64_t{1} << (index % 64); }
  /// Places those with the indices that were added.
  void run();

 private:
  struct Departure {
    std::uint32_t index;
    RegionIndex region;
    std::uint16_t slot;
    bool moving;
  };

  struct Arrival {
    std::uint32_t index;
    std::uint32_t generation;
    RegionIndex region;
    bool moving;
  };

  struct alignas(64) Lane {
    /// Indices that are left to Placements.
    std::vector<std::uint32_t> unusual;
    std::vector<Departure> departures;
    std::vector<Arrival> arrivals;
  };

  void run_listed();
  void plan(std::span<const std::uint32_t> indices, unsigned lane);
  /// Returns false if it is unusual.
  bool plan(Entity entity, detail::Location where, Placements::Kind kind, unsigned lane);
  void move(std::size_t shard, unsigned lane);
  void note(unsigned lane, RegionIndex region, Slot slot);

  const detail::EntityTable* entities_;
  JobPool* pool_;
  RegionGrid* regions_;
  Placements* placements_;
  DirtySlots* dirty_slots_;
  /// A bit for each entity index.
  std::vector<std::uint64_t> marks_;
  std::vector<std::uint32_t> listed_;
  ShardLists<Departure> departures_;
  ShardLists<Arrival> arrivals_;
  std::vector<Lane> lanes_;
};

}  // namespace orrery::server
