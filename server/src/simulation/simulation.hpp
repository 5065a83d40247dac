// A scene brought to life: its world, the threads and the systems that advance it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/simd.hpp>
#include <orrery/ecs/world.hpp>
#include <orrery/server/server_main.hpp>

#include "scene/assets.hpp"
#include "scene/scene_entities.hpp"
#include "scene/source.hpp"
#include "simulation/entry.hpp"

namespace orrery::server {

class EntryApplier;
class FiniteCheck;
class Log;
class SceneLoader;

struct SimulationOptions {
  WorldSettings world{};
  unsigned threads = 1;
  Simd simd = Simd::best;
  /// Each is PARAM=VALUE.
  std::vector<std::string> overrides{};
  /// Those that a scene may include by name.
  std::span<const BuiltInScene> built_in_scenes{};
  /// If it is set, it fills the world in place of the scene, before the systems are set up.
  std::function<void(World&, Module&)> restore{};
  /// If it is set, it is used in place of threads of its own, and must outlive the simulation.
  JobPool* pool = nullptr;
  SavedAssets saved_assets{};
  bool check_finite = false;
  /// If it is set, it gets the entities that the scene makes.
  SceneEntities* scene_entities = nullptr;
  std::optional<AssetSubstitute> asset_substitute{};
};

class Simulation {
 public:
  /// Throws InputError for a mistake in the scene, and Error for one in a module.
  Simulation(const SceneSource& source, std::span<const NamedModule> modules,
             const SimulationOptions& options);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Between ticks: the one way in which anything from outside changes the world.
  protocol::Answer apply(const Entry& entry);
  /// If it is set, it sees each entry that is valid, just before that is applied.
  std::function<void(const Entry&)> on_entry;

  /// Loads and unloads the sub-scenes that the last tick asked for, and runs the systems.
  void tick();
  /// What went wrong in the last tick, or its entries, without stopping it, for the log.
  [[nodiscard]] std::span<const std::string> warnings() const { return warnings_; }
  /// Those of the entries since then, which the next tick will then not have.
  std::vector<std::string> take_entry_warnings() { return std::exchange(entry_warnings_, {}); }
  /// Likely mistakes in the modules.
  [[nodiscard]] std::vector<std::string> module_warnings() const;
  /// Logs those, and from now on what systems and handlers write to their Loggers. The log must
  /// outlast the ticks.
  void log_to(Log& log);

  [[nodiscard]] SceneLoader& scenes() { return *scenes_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] JobPool& pool() { return *pool_; }
  [[nodiscard]] Schedule& schedule() { return *schedule_; }
  [[nodiscard]] EntryApplier& applier() { return *applier_; }
  [[nodiscard]] std::span<const AssetFile> assets() const { return assets_.files; }
  [[nodiscard]] std::span<const PublicAssetFile> public_assets() const {
    return assets_.public_files;
  }

 private:
  void tell_probe(std::string_view cause);

  std::string name_;
  World world_;
  std::unique_ptr<JobPool> own_pool_;
  JobPool* pool_;
  std::unique_ptr<Schedule> schedule_;
  std::unique_ptr<SceneLoader> scenes_;
  std::unique_ptr<EntryApplier> applier_;
  std::unique_ptr<FiniteCheck> finite_check_;
  LoadedAssets assets_;
  std::vector<std::string> warnings_;
  std::vector<std::string> entry_warnings_;
};

}  // namespace orrery::server
