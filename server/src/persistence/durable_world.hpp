// A world that lives in a data directory. Opening it starts a new one, or recovers the one that is
// there, and changes no file until that has succeeded.
#pragma once

#include <memory>

#include "persistence/recorder.hpp"

namespace orrery::server {

class Replayer;

/// `OpenOptions::cancel` was set during a recovery.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The log and the threads, if any are given, must outlive it.
class DurableWorld {
 public:
  /// Throws InputError for options that conflict with what was saved, std::runtime_error for files
  /// that cannot be trusted, SaveFailure and Cancelled.
  DurableWorld(std::unique_ptr<Disk> disk, const Application& application, const OpenOptions& open,
               const SaveOptions& save, Log& log, SaveThreads* threads = nullptr);

  [[nodiscard]] Simulation& simulation() { return world_->simulation(); }
  [[nodiscard]] const Setup& setup() const { return world_->setup(); }
  [[nodiscard]] Checkpoint outline() const { return world_->outline(); }
  [[nodiscard]] Recorder& recorder() { return *recorder_; }

 private:
  /// Returns the end of the journal, if that leads to the world as it now is.
  SegmentEnd recover(Replayer& replayer, const std::atomic<bool>* cancel, Log& log);

  std::unique_ptr<Disk> disk_;
  std::shared_ptr<RestorableSimulation> world_;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace orrery::server
