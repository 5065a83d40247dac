// What a world was started from, and needs again to go on: its scenes as text, its parameters, its
// seed and tick rate, and the hashes of its assets. Every checkpoint has it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simulation/simulation.hpp"

namespace orrery::server {

class Log;

struct AssetHash {
  std::string name;
  std::string sha256;

  bool operator==(const AssetHash&) const = default;
};

struct Setup {
  /// Random. It tells the files of two worlds apart.
  std::uint64_t identity = 0;
  WorldSettings world{};
  std::vector<std::string> overrides{};
  SceneSource scene{};
  SceneCache sub_scenes{};
  std::vector<AssetHash> assets{};
  /// Only a world that was started with `OpenOptions::watched` has them.
  SceneEntities entities{};

  /// The scene, whose sub-scenes then come from here and not from their files.
  [[nodiscard]] SceneSource source() const;
};

/// What the operator has asked for.
struct OpenOptions {
  SimulationOptions simulation{};
  /// Empty for the saved scene, or for a new world the default one.
  std::string scene{};
  // Whether those in `simulation` were given, and are not just the defaults.
  bool seed_given = false;
  bool tick_rate_given = false;
  /// The scene, parameters and assets that were given take the place of the saved ones.
  bool replace_scene = false;
  /// A journal is replayed even under other logic, or when a hash differs.
  bool force_replay = false;
  /// See Losses.
  std::vector<std::string> drops{};
  /// For a new world, it takes the place of `scene`.
  std::optional<SceneSource> source{};
  /// The world is one that an admin added, and that was saved. It keeps its own scene, parameters,
  /// seed and tick rate, because those above are the first world's.
  bool added = false;
  /// With `replace_scene`: the scene's files are read again even if they are not named, and their
  /// edits reach the entities.
  bool watched = false;
  /// With `watched`: the files will not do at the moment, so the saved scene stays.
  bool keep_scene = false;
  /// Once another thread sets it, a recovery gives up.
  const std::atomic<bool>* cancel = nullptr;
};

// These throw InputError.
Setup new_setup(const OpenOptions& options);
/// Refuses options that conflict with what was saved. Returns true if it has replaced something.
bool reconcile(Setup& saved, const OpenOptions& options, Log& log);
/// The same for the assets, once they have been loaded.
bool reconcile_assets(Setup& saved, const Simulation& simulation, bool replace);

/// Logs each of its scenes whose file, or built-in text, is no longer the one that was saved.
void warn_of_edits(const Setup& saved, std::span<const BuiltInScene> built_in, Log& log);

}  // namespace orrery::server
