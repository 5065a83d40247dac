// Rebuilds a world from a data directory: it loads a checkpoint, and goes forward through the
// journal, checking the hashes on the way. It only reads.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "persistence/journal_file.hpp"
#include "persistence/restorable_simulation.hpp"
#include "persistence/value_match.hpp"

namespace orrery::server {

/// What a journal calls the application's version.
std::string logic_of(const Application& application);

/// Its arguments must outlive it. Its calls throw std::runtime_error with the reason.
class Replayer {
 public:
  static constexpr std::uint64_t latest = std::numeric_limits<std::uint64_t>::max();

  Replayer(Disk& disk, const Application& application, const OpenOptions& options, Log& log);

  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  /// Of the oldest checkpoint, and the last that anything records.
  [[nodiscard]] std::uint64_t first_tick() const { return catalogue_.checkpoints.front().tick; }
  [[nodiscard]] std::uint64_t last_tick() const;
  /// True if the journal goes on past the newest checkpoint, as it does after a kill.
  [[nodiscard]] bool has_tail() const;

  /// Starts again from the newest sound checkpoint at or before the tick, with a new simulation.
  void load(std::uint64_t tick);
  /// True if `load` is needed to get to the tick, or would save more than a few seconds of ticks.
  [[nodiscard]] bool load_helps(std::uint64_t tick) const;

  /// Applies the entries that follow this tick, and runs the next. It returns false, with only the
  /// entries applied, if the journal does not lead on from here.
  bool step();
  /// After that: goes on from the next sound checkpoint, if there is one, with a new simulation.
  bool leap();
  /// Or else: throws if there are segments that were not reached.
  void require_end() const;

  [[nodiscard]] Simulation& simulation() const { return world_->simulation(); }
  [[nodiscard]] std::uint64_t tick() const { return simulation().world().time().tick; }
  [[nodiscard]] const std::shared_ptr<RestorableSimulation>& world() const { return world_; }

  /// The one that it is in, or null.
  [[nodiscard]] const Segment* segment() const { return segment_.get(); }
  /// False if replaying the journal may not give the world as it now is.
  [[nodiscard]] bool faithful() const { return segment_ && other_logic().empty() && !diverged_; }
  [[nodiscard]] const std::set<SavePoint>& corrupt_checkpoints() const { return corrupt_; }

 private:
  bool try_load(SavePoint point);
  std::optional<Checkpoint> read_checkpoint(SavePoint point);
  void enter(std::unique_ptr<Segment> segment);
  bool enter_next();
  [[nodiscard]] std::string other_logic() const;
  void require_same_logic();
  void apply_entries();
  void check_hash();
  [[nodiscard]] std::string path_of(const std::string& name) const;

  Disk* disk_;
  const Application* application_;
  const OpenOptions* options_;
  Log* log_;
  Catalogue catalogue_;
  std::set<SavePoint> corrupt_;

  std::shared_ptr<RestorableSimulation> world_;
  /// Of the segment, or with none, of the checkpoint.
  std::uint64_t serial_ = 0;
  std::unique_ptr<Segment> segment_;
  ValueMatch values_{{}, {}};
  std::optional<TimedEntry> next_entry_;
  bool diverged_ = false;
  /// Each is logged once.
  std::set<std::string> warnings_;
};

}  // namespace orrery::server
