// All the regions, by tile or by large area. One that empties stays for a while, so that an entity
// that comes and goes does not make clients drop a stream and fetch it again.
//
// A stream costs as much as dozens of entities do. So a sparse tile is merged into one area for as
// long as no view cuts through it. To clients, its entities then only cross into another stream.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "replication/large_areas.hpp"

namespace orrery::server {

/// Its const calls may run side by side, and so may changes to different regions.
class RegionGrid {
 public:
  /// An empty region is retired after at least this many updates.
  static constexpr std::uint64_t patience = 64;

  /// What each moving entity needs of its region, apart from the rest so that all fit the cache.
  struct Footprint {
    Bounds bounds{};
    /// It has an open stream, so changes to its members must be noted.
    bool watched = false;
  };

  RegionGrid(Grid grid, std::size_t regions_before_merging)
      : grid_(grid), regions_before_merging_(regions_before_merging) {}

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Valid until the next region is made.
  [[nodiscard]] Region& operator[](RegionIndex index) { return regions_[index]; }
  [[nodiscard]] const Region& operator[](RegionIndex index) const { return regions_[index]; }
  [[nodiscard]] std::span<const Footprint> footprints() const { return footprints_; }
  void set_watched(RegionIndex index, bool watched) { footprints_[index].watched = watched; }

  /// Now and then it retires idle regions, frees retired ones that no stream holds, and merges
  /// tiles.
  void start_update();

  /// For a world that has just been placed, before any view: it merges all the tiles that it may,
  /// and divides those that were merged before its first secret was found.
  void merge_at_once();
  /// Call it when their entities have been placed again.
  void free_empty_regions();

  /// The cell itself, or its tile if that is merged.
  Area area_of(Cell cell);
  /// The same for an entity with a box, which stays in its `old` area if that still suits it.
  Area area_of(const ProjectedBox& box, const Area& old, Entity entity, const Viewers& viewers);
  /// Whether every view that the box touches sees the area, and none that is far from it.
  [[nodiscard]] bool suits(const Area& area, const ProjectedBox& box) const;
  /// False once its tile has been merged or divided.
  [[nodiscard]] bool is_current(const Area& area) const;
  /// Makes one if there is none, and brings it back if it was retired.
  RegionIndex with_room(const RegionKey& key);
  /// Where `with_room` last put what everyone may see in this cell, or no region. It may be full.
  [[nodiscard]] RegionIndex usual_region(Cell cell) const;
  /// The members of areas that are no longer current, which must be placed anew.
  std::vector<Entity> take_displaced();

  /// No tile that it cuts is merged until it is removed. Those that are merged already are added to
  /// the list, for the caller to divide.
  void add_view(const CellRange& cells, std::vector<Cell>& to_divide);
  void remove_view(const CellRange& cells);
  /// Does nothing unless that tile is there and merged. If the world has secrets, it divides all
  /// the tiles, so that none stands out.
  void divide(Cell tile);
  /// From now on no tile is merged, and those that are will soon be divided. A client could tell
  /// from the dividing of a tile that a hidden crowd is there, or a hidden player's view.
  void keep_secrets() { has_secrets_ = true; }
  /// Adds those that a view of the range sees, but for retired ones and those of large areas.
  void find_in(const CellRange& range, std::vector<RegionIndex>& found);

  [[nodiscard]] const LargeAreas& large_areas() const { return large_areas_; }

  // Since the update started, and without those of large areas.
  [[nodiscard]] std::span<const RegionIndex> added() const { return added_; }
  [[nodiscard]] std::span<const RegionIndex> retired() const { return retired_; }

  /// The areas with a region that everyone may see.
  [[nodiscard]] CellRange extent() const { return extent_; }

 private:
  struct Tile {
    /// An area that straddles two tiles is in the one that has its corner.
    RegionsByKey regions;
    /// By cell, or just one while it is merged.
    std::vector<RegionIndex> usual;
    /// For how many sweeps in a row no view has cut it.
    unsigned uncut_for = 0;

    [[nodiscard]] bool merged() const { return usual.size() == 1; }
    [[nodiscard]] std::size_t place_of(Cell cell) const;
  };

  Tile& tile_at(Cell cell);
  template <class Visit>
  void each_tile_in(const CellRange& range, Visit visit);
  void set_merged(Tile& tile, bool merged);
  RegionIndex with_room_among(RegionsByKey& regions, const RegionKey& key);
  RegionIndex make(const RegionKey& key);
  void announce(RegionIndex index);
  void widen_extent(const RegionKey& key);
  void sweep();
  void retire(RegionIndex index);
  void free(RegionIndex index);
  void merge_sparse_tiles(unsigned uncut_sweeps, std::size_t most_displaced);
  void divide_some(std::size_t most_displaced);
  [[nodiscard]] bool may_merge() const;

  Grid grid_;
  std::size_t regions_before_merging_;
  // By index.
  std::vector<Region> regions_;
  std::vector<Footprint> footprints_;

  std::vector<RegionIndex> free_indices_;
  /// By their lowest cells.
  std::unordered_map<Cell, Tile, CellHash> tiles_;
  LargeAreas large_areas_;
  std::vector<CellRange> views_;
  std::vector<RegionIndex> added_;
  std::vector<RegionIndex> retired_;
  std::vector<RegionIndex> outdated_;
  std::uint64_t updates_ = 0;
  bool has_secrets_ = false;
  bool may_have_merged_tiles_ = false;
  bool may_have_straddling_areas_ = false;
  CellRange extent_;
};

}  // namespace orrery::server
