// The cache of a world's grounds. After `refresh` it answers exactly as one would that was built
// from the world just then. Any number of threads may use what is const.
#pragma once

#include <mutex>

#include <orrery/navigation/detail/inspection.hpp>

#include "ground/open_plane.hpp"
#include "world/sources.hpp"

namespace orrery::navigation::detail {

/// The pool that a world's systems have lent it for baking, while any of them lasts.
struct LentPool final : core::Extension {
  explicit LentPool(World& /*world*/) {}

  std::weak_ptr<JobPool*> pool;
};

class Grounds {
 public:
  /// It builds them, so that a server does that while it loads.
  explicit Grounds(World& world);

  void refresh();

  /// Null if the radius is too large for the grid.
  [[nodiscard]] const Ground* for_radius(float radius) const;
  /// The greatest radius that has the same ground as the least.
  [[nodiscard]] float narrow_radius() const;
  /// Null unless the ground is a grid.
  [[nodiscard]] const GridBuilder* grid() const { return grid_.get(); }
  /// In the order of their radii.
  [[nodiscard]] std::span<const MeshBuilder* const> meshes() const { return meshes_; }
  /// Why a mesh is not whole. It is empty if all are.
  [[nodiscard]] const std::string& bake_fault() const { return bake_fault_; }

  /// In the order of their fingerprints.
  [[nodiscard]] const std::vector<Patch>& patches() const { return patches_; }
  /// Of all the patches.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  /// Lends memory to `search`, and gives what that does.
  template <class Search>
  auto with_memory(const Search& search) const {
    std::unique_ptr<SearchMemory> memory = take_memory();
    auto result = search(*memory);
    const std::scoped_lock lock(memory_mutex_);
    spare_memory_.push_back(std::move(memory));
    return result;
  }

  WorkDone work;

 private:
  void update();
  void update_meshes();
  [[nodiscard]] std::unique_ptr<SearchMemory> take_memory() const;

  World* world_;
  Sources sources_;
  std::optional<std::uint64_t> looked_;
  FaultLog faults_;
  std::string bake_fault_;
  /// A warning about an asset of baked tiles, for the log.
  std::vector<std::pair<Entity, std::string>> stale_bakes_;

  OpenPlane plane_;
  std::unique_ptr<GridBuilder> grid_;
  std::map<Entity, MeshBuilder> builders_;
  std::vector<const MeshBuilder*> meshes_;
  std::vector<Patch> patches_;
  std::uint64_t fingerprint_ = 0;

  mutable std::mutex memory_mutex_;
  mutable std::vector<std::unique_ptr<SearchMemory>> spare_memory_;
};

}  // namespace orrery::navigation::detail
