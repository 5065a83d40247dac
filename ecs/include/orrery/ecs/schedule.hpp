// Runs a module's systems on a world, one tick at a time. The result is always that of running
// them one after another, but systems that do not conflict run side by side, and each is split
// over its rows. Neither the number of threads nor the vector width changes the outcome.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/simd.hpp>

namespace orrery {

class JobPool;
class Module;
class World;

struct SystemReport {
  std::string name;
  /// The group that it is directly in.
  std::string group;
  /// False if it, or a group around it, is switched off.
  bool enabled = true;
  std::uint64_t runs = 0;
  /// The time that its last run took, summed over the threads.
  std::chrono::nanoseconds last_run{};
  /// The same for all its runs.
  std::chrono::nanoseconds all_runs{};
};

/// It must not outlive its world or its pool. None of its calls may be made from inside a tick.
class Schedule {
 public:
  /// Throws Error, naming the systems, if they cannot be ordered or one conflicts with itself.
  Schedule(World& world, JobPool& pool, const Module& module, Simd simd = Simd::best);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule();

  /// Runs the three groups, with their playback points. If a system throws, this throws Error with
  /// the system's name, the tick and the entity. The commands that were waiting for a playback
  /// point are dropped, but the tick's writes stay.
  void tick();

  /// Brings each LocalToWorld up to date now. A tick does this by itself.
  void update_transforms();
  /// Brings the spatial indexes up to date now, and builds the caches. After a large world is
  /// loaded, that spares the first tick from building them.
  void update_indexes();

  /// The systems as they are now. To add, remove or reorder some, change a copy and `replace`.
  [[nodiscard]] const Module& module() const;
  /// Systems that keep their name keep what they have seen, and commands that wait are still
  /// played. If the module is refused, as the constructor would refuse it, nothing changes.
  void replace(const Module& module);
  /// Switches a system or a group. Throws Error if none has the name.
  void set_enabled(std::string_view name, bool enabled);

  /// In the order in which they take effect.
  [[nodiscard]] std::vector<SystemReport> systems() const;
  /// The systems' names, grouped into the stages that run one after another.
  [[nodiscard]] std::vector<std::vector<std::string>> stages() const;
  /// Likely mistakes in the components and systems, which a server logs as it starts.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// How many commands so far could not be done, as when their entity was gone.
  [[nodiscard]] std::uint64_t skipped_commands() const;

 private:
  struct State;

  World* world_;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
