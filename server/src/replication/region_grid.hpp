// All the regions, by cell. One that empties stays for a while, so that an entity that comes and
// goes does not make clients drop a stream and fetch it again.
#pragma once

#include <bit>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "replication/region.hpp"

namespace orrery::server {

class RegionGrid {
 public:
  /// An empty region is retired after at least this many updates.
  static constexpr std::uint64_t patience = 64;

  explicit RegionGrid(Grid grid) : grid_(grid) {}

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Now and then it retires idle regions, and frees retired ones that no stream holds.
  void start_update();
  /// Makes it if it is new, and brings it back if it was retired.
  Region& at(const RegionKey& key);

  // Since the update started.
  [[nodiscard]] std::span<const Region* const> added() const { return added_; }
  [[nodiscard]] std::span<const Region* const> retired() const { return retired_; }
  /// Above every region's index.
  [[nodiscard]] std::size_t index_end() const { return index_end_; }

  /// It skips retired regions.
  void each_in(const CellRange& range, const std::function<void(Region&)>& visit);
  /// The cells with a region that everyone may see.
  [[nodiscard]] CellRange extent() const { return extent_; }

 private:
  using Regions = std::map<RegionKey, Region>;

  struct CellHash {
    std::size_t operator()(Cell cell) const noexcept {
      return (std::bit_cast<std::uint64_t>(cell) * 0x9e3779b97f4a7c15) >> 32;
    }
  };

  void sweep();
  void widen_extent(const RegionKey& key);

  Grid grid_;
  std::unordered_map<Cell, Regions, CellHash> cells_;
  std::vector<const Region*> added_;
  std::vector<const Region*> retired_;
  std::vector<std::size_t> free_indices_;
  std::size_t index_end_ = 0;
  std::uint64_t updates_ = 0;
  CellRange extent_;
};

}  // namespace orrery::server
