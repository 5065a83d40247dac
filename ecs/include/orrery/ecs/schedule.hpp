// Runs a module's systems on a world, one tick at a time. The result is always that of running
// them one after another, but systems that do not conflict run side by side, and each is split
// over its rows. Neither the number of threads nor the vector width changes the outcome.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <orrery/ecs/simd.hpp>

namespace orrery {

class JobPool;
class Module;
class World;

/// It must not outlive its world or its pool.
class Schedule {
 public:
  /// Throws Error, naming the systems, if they cannot be ordered or one conflicts with itself.
  Schedule(World& world, JobPool& pool, const Module& module, Simd simd = Simd::best);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule();

  /// Runs every system and then plays back their commands. If a system throws, this throws Error
  /// with the system's name. The tick's remaining commands are dropped, but its writes stay.
  void tick();

  /// The systems' names, grouped into the stages that run one after another.
  [[nodiscard]] std::vector<std::vector<std::string>> stages() const;

  /// How many commands so far found their entity or component gone.
  [[nodiscard]] std::uint64_t skipped_commands() const;

 private:
  struct Plan;

  World* world_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace orrery
