// A scene brought to life: its world, the threads and the systems that advance it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/simd.hpp>
#include <orrery/ecs/world.hpp>
#include <orrery/server/server_main.hpp>

#include "scene/source.hpp"

namespace orrery::server {

struct SimulationOptions {
  WorldSettings world{};
  unsigned threads = 1;
  Simd simd = Simd::best;
  /// Each is PARAM=VALUE.
  std::vector<std::string> overrides{};
};

class Simulation {
 public:
  /// Throws InputError for a mistake in the scene, and Error for one in a module.
  Simulation(const SceneSource& source, std::span<const NamedModule> modules,
             const SimulationOptions& options);

  void tick() { schedule_->tick(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] JobPool& pool() { return pool_; }
  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }

 private:
  std::string name_;
  World world_;
  JobPool pool_;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace orrery::server
