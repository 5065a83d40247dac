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

/// The state and the timings of one system, as Schedule::systems gives them.
struct SystemReport {
  /// The name that Module::system was given.
  std::string name;
  /// The group that the system is directly in.
  std::string group;
  /// False if the system, or a group around it, is switched off.
  bool enabled = true;
  /// How many times the system has run.
  std::uint64_t runs = 0;
  /// The time that the system's last run took, summed over the threads.
  std::chrono::nanoseconds last_run{};
  /// The time that all of the system's runs took, summed over the threads.
  std::chrono::nanoseconds all_runs{};
};

/// Runs a module's systems on a world. It must not outlive the world or the pool, and none of its
/// functions may be called from inside a tick.
class Schedule {
 public:
  /// Orders the module's systems. Throws Error, naming the systems, if they cannot be ordered or
  /// one conflicts with itself.
  Schedule(World& world, JobPool& pool, const Module& module, Simd simd = Simd::best);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  /// Leaves the world as it is, so that another Schedule can go on with it.
  ~Schedule();

  /// Advances the world by one tick: runs the three groups, with their playback points. If a system
  /// throws, this throws Error with the system's name, the tick and the entity. The commands that
  /// were waiting for a playback point are then dropped, but the tick's writes stay.
  void tick();

  /// Brings each LocalToWorld up to date now. A tick does this by itself.
  void update_transforms();
  /// Brings the spatial indexes up to date now, and builds the caches. After a large world is
  /// loaded, that spares the first tick from building them.
  void update_indexes();

  /// Returns the systems as they are now. To add, remove or reorder some, change a copy and pass it
  /// to `replace`.
  [[nodiscard]] const Module& module() const;
  /// Replaces the systems. Those that keep their name keep what they have seen, and commands that
  /// wait are still played. If the module is refused, as the constructor would refuse it, nothing
  /// changes.
  void replace(const Module& module);
  /// Switches a system or a group on or off. Throws Error if none has the name.
  void set_enabled(std::string_view name, bool enabled);

  /// Returns a report on each system, in the order in which they take effect.
  [[nodiscard]] std::vector<SystemReport> systems() const;
  /// Returns the systems' names, grouped into the stages that run one after another.
  [[nodiscard]] std::vector<std::vector<std::string>> stages() const;
  /// Returns messages about likely mistakes in the components and systems. A server logs them as it
  /// starts.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// Returns how many commands so far could not be applied, as when their entity was gone.
  [[nodiscard]] std::uint64_t skipped_commands() const;

 private:
  struct State;

  World* world_;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
