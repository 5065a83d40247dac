// Decides when a watching server reloads: once a file has been saved, and the program has passed a
// trial on copies of the worlds. Those go on ticking meanwhile. Only the main thread uses it.
#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/file_watcher.hpp"
#include "runtime/handover.hpp"
#include "runtime/served_world.hpp"
#include "runtime/trial_process.hpp"

namespace orrery::server {

class Supervisor;

void log_refusal(Log& log, const std::string& why);

/// The handover and the options must outlive it.
class Reloader {
 public:
  Reloader(Handover& handover, const RunOptions& options);

  /// Call it often while the worlds run. It returns true when they are to stop for a reload.
  bool look(const Supervisor& supervisor, Log& log);
  /// The worlds had loaded, so it has been called.
  [[nodiscard]] bool has_looked() const { return next_look_ != TimePoint{}; }

  /// Call it for each world once it has stopped.
  void note_pause(const ServerState& world);
  void note_drain() { handover_->draining = true; }
  /// After that. They have moved on since the trial, so it holds another, on their last
  /// checkpoints. Returns why that failed, or nothing, and the handover is then complete.
  std::string confirm(const std::atomic<bool>& stop);

 private:
  using Worlds = std::map<std::string, ServedWorld*>;

  void watch_files_of(const Worlds& worlds, Log& log);
  /// An edit may name assets that are yet to be made.
  void watch_new_assets();
  void ask_for_copies(const Worlds& worlds, Log& log);
  /// Returns false if some are yet to come.
  bool write_copies();
  /// The first world has no name here.
  [[nodiscard]] std::string folder_for(const std::string& world) const;
  void start_trial();
  void abandon_trial();

  Handover* handover_;
  const RunOptions* options_;
  std::filesystem::path copies_;
  FileWatcher watcher_;
  TimePoint next_look_;
  /// Those that were running at the last look.
  std::set<std::string> worlds_;
  std::set<std::string> scene_files_;
  std::map<std::string, std::future<ServedWorld::Copy>> awaited_;
  std::optional<TrialProcess> trial_;
};

}  // namespace orrery::server
