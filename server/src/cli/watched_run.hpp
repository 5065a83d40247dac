// A simulation that is hashed after each thing that changes it, so that two can be compared step by
// step.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <orrery/ecs/detail/filter.hpp>

#include "persistence/restorable_simulation.hpp"

namespace orrery::server {

class WatchedRun {
 public:
  explicit WatchedRun(std::shared_ptr<RestorableSimulation> world);
  WatchedRun(const WatchedRun&) = delete;
  WatchedRun& operator=(const WatchedRun&) = delete;
  ~WatchedRun();

  [[nodiscard]] const RestorableSimulation& restorable() const { return *world_; }
  [[nodiscard]] Simulation& simulation() const { return world_->simulation(); }
  [[nodiscard]] World& world() const { return simulation().world(); }

  /// Hashes all of the world. `when` is as in "after system 'move'".
  void look_at_all(std::string when);
  void forget() { sightings_.clear(); }

  /// The first difference in what the two have seen since `forget`, as in "at tick 3, after system
  /// 'move', in Position".
  [[nodiscard]] std::optional<std::string> difference_from(const WatchedRun& other) const;

 private:
  struct Sighting {
    std::string when;
    /// By component or resource, for those that the step could change.
    std::map<std::string, std::uint64_t, std::less<>> hashes;
  };

  void look_at_writes(std::string when, std::span<const detail::Access> uses);
  void hash_resources(Sighting& sighting, const void* only) const;

  std::shared_ptr<RestorableSimulation> world_;
  std::vector<Sighting> sightings_;
};

}  // namespace orrery::server
