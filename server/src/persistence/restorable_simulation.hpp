// A simulation together with what it takes to checkpoint it. It starts from a scene, or is brought
// back from a checkpoint.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "persistence/checkpoint_file.hpp"

namespace orrery::server {

class RestorableSimulation {
 public:
  /// A new world.
  RestorableSimulation(const Application& application, const OpenOptions& options);
  /// Throws InputError if the options conflict with the checkpoint, or data would be lost.
  RestorableSimulation(const Application& application, const OpenOptions& options,
                       Checkpoint checkpoint, Log& log);

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] const Setup& setup() const { return *setup_; }
  /// How it differs from the world that was saved, as in "the components have changed", if it does.
  [[nodiscard]] const std::string& change() const { return change_; }

  /// The small parts of a checkpoint: all but the setup and the world.
  [[nodiscard]] Checkpoint outline() const;
  /// All of one, as a restart would read it from its file. Call it just after a tick.
  [[nodiscard]] Checkpoint checkpoint() const;

 private:
  void build(const Application& application, SimulationOptions options);
  void take_edits(const Setup& saved, std::span<const BuiltInScene> built_in, Log& log);
  void note_switches(const Module& module);
  void restore(World& world, Module& module, Checkpoint& checkpoint, const OpenOptions& options,
               Log& log);

  /// At an address that does not change, because another thread reads it.
  std::unique_ptr<Setup> setup_;
  std::unique_ptr<Simulation> simulation_;
  /// Whether the scene has each system and group on.
  std::map<std::string, bool> switches_;
  std::string change_;
};

}  // namespace orrery::server
